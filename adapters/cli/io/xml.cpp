#include "io/xml.hpp"

#include "io/file_error.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <bit>
#include <exception>
#include <memory>
#include <new>

namespace rbfmap::io
{
namespace
{

class TreeReader
{
public:
  explicit TreeReader(std::string file_name)
      : file_name_(std::move(file_name)), parser_(XML_ParserCreate(nullptr), XML_ParserFree)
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
    constexpr std::size_t longest_piece = std::size_t{1} << 24; // expat counts in int, and copies each piece
    do {
      const std::string_view piece = bytes.substr(0, longest_piece);
      bytes.remove_prefix(piece.size());
      if (XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), bytes.empty()) != XML_STATUS_OK) {
        rethrow();
      }
    } while (!bytes.empty());
    return std::move(root_);
  }

private:
  /// No exception may pass through expat's C frames.
  template <auto Member, typename... Arguments>
  static void handler(void *data, Arguments... arguments) noexcept
  {
    auto &reader = *static_cast<TreeReader *>(data);
    if (reader.failure_) {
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
      refuse(fmt::format("elements are nested more than {} deep, which is the limit. Check that each one is closed.",
                         deepest_xml));
    }
    XmlElement &element = open_.emplace_back();
    element.name = name;
    element.line = XML_GetCurrentLineNumber(parser_.get());
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes.emplace_back(attributes[0], attributes[1]);
    }
  }

  void close(const char * /*name*/)
  {
    XmlElement &place = open_.size() == 1 ? root_ : open_[open_.size() - 2].children.emplace_back();
    place = std::move(open_.back());
    open_.pop_back();
  }

  void append(const char *text, int size) { open_.back().text.append(text, size); }

  void refuse_doctype(const char * /*name*/, const char * /*system_id*/, const char * /*public_id*/, int /*subset*/)
  {
    refuse("a DOCTYPE is not accepted. Remove it, and write out any entities that it declares.");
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
    refuse(fmt::format("this is not valid XML: {}. Check the tags and quotes, and that the file is complete.",
                       XML_ErrorString(code)));
  }

  [[noreturn]] void refuse(std::string_view message) const
  {
    throw FileError(fmt::format("{}:{}: {}", file_name_, XML_GetCurrentLineNumber(parser_.get()), message));
  }

  std::string file_name_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::vector<XmlElement> open_;
  XmlElement root_;
  std::exception_ptr failure_;
};

/// The bytes of the character beyond ASCII that `text` starts with, or 0 if that is not UTF-8 or XML forbids it.
std::size_t wide_character_size(std::string_view text)
{
  const auto first = static_cast<unsigned char>(text.front());
  const std::size_t size = std::countl_one(first);
  if (size < 2 || size > 4 || size > text.size()) {
    return 0;
  }
  char32_t code = first & (0x7F >> size);
  for (const char character : text.substr(1, size - 1)) {
    if ((character & 0xC0) != 0x80) {
      return 0;
    }
    code = code << 6 | (character & 0x3F);
  }
  const bool allowed = size == 2   ? code >= 0x80
                       : size == 3 ? code >= 0x800 && code <= 0xFFFD && (code < 0xD800 || code > 0xDFFF)
                                   : code >= 0x10000 && code <= 0x10FFFF;
  return allowed ? size : 0;
}

} // namespace

std::optional<std::string_view> XmlElement::attribute(std::string_view key) const
{
  for (const auto &[candidate, value] : attributes) {
    if (candidate == key) {
      return value;
    }
  }
  return std::nullopt;
}

const XmlElement *XmlElement::child(std::string_view child_name) const
{
  for (const XmlElement &candidate : children) {
    if (candidate.name == child_name) {
      return &candidate;
    }
  }
  return nullptr;
}

XmlElement parse_xml(std::string_view bytes, const std::string &file_name)
{
  return TreeReader(file_name).read(bytes);
}

std::string escape_xml(std::string_view text)
{
  constexpr unsigned control_pictures = 0x2400;
  std::string result;
  while (!text.empty()) {
    const unsigned code = static_cast<unsigned char>(text.front());
    const std::size_t wide = wide_character_size(text);
    if (wide > 0) {
      result += text.substr(0, wide);
    } else if (code > '~' || std::string_view("<>&\"'\t\n\r").find(text.front()) != std::string_view::npos) {
      result += fmt::format("&#{};", code);
    } else if (code < ' ') {
      result += fmt::format("&#{};", control_pictures + code);
    } else {
      result += text.front();
    }
    text.remove_prefix(wide > 0 ? wide : 1);
  }
  return result;
}

} // namespace rbfmap::io
