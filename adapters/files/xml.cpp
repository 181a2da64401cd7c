#include "files/xml.hpp"

#include "files/text.hpp"
#include "text/encoding.hpp"

#include <expat.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace rbfmap::io
{
namespace
{

class TreeReader
{
public:
  explicit TreeReader(const std::string &file_name)
      : file_name_(std::make_shared<const std::string>(file_name)), parser_(XML_ParserCreate(nullptr), XML_ParserFree)
  {
    if (!parser_) {
      throw std::bad_alloc();
    }
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), handler<&TreeReader::open>, handler<&TreeReader::close>);
    XML_SetCharacterDataHandler(parser_.get(), handler<&TreeReader::append>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), handler<&TreeReader::refuse_doctype>);
  }

  XmlElement read(std::string_view bytes)
  {
    feed(bytes, true);
    return std::move(root_);
  }

  XmlHead read_head(std::string_view bytes, std::string_view last)
  {
    constexpr std::size_t least_bulk = 1 << 12;
    constexpr std::size_t most_unread = 1 << 20; // so that the search does not run on far beyond `last`
    last_ = last;
    // In UTF-16, which has a zero in its first character, a byte that looks like a bracket need not be one.
    const bool bytes_are_characters = bytes.substr(0, 4).find('\0') == std::string_view::npos;
    // Where a piece ends inside a long comment, expat reads all of that again with the next one.
    int tries_left = 32;
    std::size_t done = 0;
    for (std::size_t tag = 0; bytes_are_characters && tries_left > 0 && tag < bytes.size();) {
      const std::size_t start = std::min(bytes.find('>', tag), bytes.size() - 1) + 1;
      if (start - done >= most_unread || bytes.substr(start, least_bulk).find('<') == std::string_view::npos) {
        feed(bytes.substr(done, start - done), false);
        done = start;
        --tries_left;
        if (stopped_) {
          break;
        }
      }
      tag = std::min(bytes.find('<', start), bytes.size());
      const std::string_view text = bytes.substr(start, tag - start);
      if (text.size() >= least_bulk && tag_end_ + skipped_bytes_ == start && !open_.empty() &&
          text.find('&') == std::string_view::npos) {
        open_.back().bulk = text;
        skipped_bytes_ += text.size();
        skipped_lines_ += count_lines(text);
        done = tag;
        ++tries_left;
      }
    }
    feed(bytes.substr(done), true);
    if (!stopped_) {
      return {std::move(root_), std::nullopt};
    }
    const std::string_view rest = bytes.substr(tag_end_ + skipped_bytes_);
    while (!open_.empty()) {
      close(nullptr);
    }
    return {std::move(root_), rest};
  }

private:
  void feed(std::string_view bytes, bool is_end)
  {
    constexpr std::size_t longest_piece = std::size_t{1} << 24; // expat counts in int, and copies each piece
    while (!stopped_) {
      const std::string_view piece = bytes.substr(0, longest_piece);
      bytes.remove_prefix(piece.size());
      const auto status =
          XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), is_end && bytes.empty());
      if (status != XML_STATUS_OK && !stopped_) {
        rethrow();
      }
      if (bytes.empty()) {
        return;
      }
    }
  }

  [[nodiscard]] Place place() const { return {*file_name_, XML_GetCurrentLineNumber(parser_.get()) + skipped_lines_}; }

  /// No exception may pass through expat's C frames.
  template <auto Member, typename... Arguments>
  static void handler(void *data, Arguments... arguments) noexcept
  {
    auto &reader = *static_cast<TreeReader *>(data);
    if (reader.failure_ || reader.stopped_) {
      return;
    }
    try {
      (reader.*Member)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  void open(const char *name, const char **attributes)
  {
    if (open_.size() == deepest_xml) {
      fail_at(place(), "elements are nested more than {} deep, which is the limit. Check that each one is closed.",
              deepest_xml);
    }
    XmlElement &element = open_.emplace_back();
    element.name = name;
    element.line = place().line;
    element.file_name = file_name_;
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes.emplace_back(attributes[0], attributes[1]);
    }
    tag_end_ = XML_GetCurrentByteIndex(parser_.get()) + XML_GetCurrentByteCount(parser_.get());
    if (element.name == last_) {
      stopped_ = true;
      XML_StopParser(parser_.get(), XML_FALSE);
    }
  }

  void close(const char * /*name*/)
  {
    XmlElement &place = open_.size() == 1 ? root_ : open_[open_.size() - 2].children.emplace_back();
    place = std::move(open_.back());
    open_.pop_back();
    tag_end_ = 0;
  }

  void append(const char *text, int size)
  {
    XmlElement &element = open_.back();
    const std::string_view more(text, size);
    if (!element.bulk.empty() && !trim(more).empty()) {
      element.text.insert(0, std::exchange(element.bulk, {}));
    }
    element.text += more;
  }

  void refuse_doctype(const char * /*name*/, const char * /*system_id*/, const char * /*public_id*/, int /*subset*/)
  {
    fail_at(place(), "a DOCTYPE is not accepted. Remove it, and write out any entities that it declares.");
  }

  [[noreturn]] void rethrow() const
  {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    const XML_Error code = XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_NO_MEMORY) {
      throw std::bad_alloc();
    }
    fail_at(place(), "this is not valid XML: {}. Check the tags and quotes, and that the file is complete.",
            XML_ErrorString(code));
  }

  std::shared_ptr<const std::string> file_name_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::vector<XmlElement> open_;
  XmlElement root_;
  std::exception_ptr failure_;
  std::string_view last_;
  bool stopped_ = false;
  std::size_t tag_end_ = 0;       ///< of the start tag of the open element, among the bytes that expat got
  std::size_t skipped_bytes_ = 0; ///< that expat did not get
  std::size_t skipped_lines_ = 0;
};

} // namespace

std::optional<std::string_view> XmlElement::attribute(std::string_view key) const
{
  const auto found = std::ranges::find(attributes, key, &decltype(attributes)::value_type::first);
  return found == attributes.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

const XmlElement *XmlElement::child(std::string_view child_name) const
{
  const auto found = std::ranges::find(children, child_name, &XmlElement::name);
  return found == children.end() ? nullptr : &*found;
}

XmlElement parse_xml(std::string_view bytes, const std::string &file_name)
{
  return TreeReader(file_name).read(bytes);
}

XmlHead parse_xml_head(std::string_view bytes, const std::string &file_name, std::string_view last)
{
  return TreeReader(file_name).read_head(bytes, last);
}

std::string escape_xml(std::string_view text)
{
  constexpr char32_t control_pictures = 0x2400;
  constexpr char32_t replacement = 0xFFFD;
  std::u32string result;
  for (char32_t code : to_characters(text)) {
    if (code < ' ' && code != '\t' && code != '\n' && code != '\r') {
      code += control_pictures;
    } else if (code == 0xFFFE || code == 0xFFFF) {
      code = replacement;
    }
    if (code < ' ' || std::u32string_view(U"<>&\"'").find(code) != std::u32string_view::npos) {
      result += to_characters(fmt::format("&#{};", static_cast<unsigned>(code)));
    } else {
      result += code;
    }
  }
  return to_utf8(result);
}

} // namespace rbfmap::io
