#include "files/vtk/vtk_xml_file.hpp"

#include "files/binary.hpp"
#include "files/file_error.hpp"
#include "files/vtk/base64.hpp"
#include "files/vtk/vtk_rules.hpp"
#include "files/vtk/vtk_types.hpp"

#include <fmt/core.h>

#include <type_traits>

namespace rbfmap::io
{
namespace
{

constexpr std::string_view incomplete = "Check that the file is complete, or export it again.";

std::string describe(const XmlElement &array)
{
  const auto name = array.attribute("Name");
  return name ? "the array " + excerpt(*name) : "the array";
}

} // namespace

/// The binary data from the start of an array on.
class VtkXmlFile::Input
{
public:
  Input(std::string_view text, bool raw) : raw_(raw ? text : ""), base64_(raw ? "" : text), is_raw_(raw) {}

  [[nodiscard]] std::size_t most_left() const { return is_raw_ ? raw_.size() : base64_.most_left(); }

  std::string_view read(std::size_t size, std::string &storage)
  {
    if (!is_raw_) {
      storage = base64_.read(size);
      return storage;
    }
    const std::string_view bytes = raw_.substr(0, size);
    raw_.remove_prefix(bytes.size());
    return bytes;
  }

private:
  std::string_view raw_;
  Base64Reader base64_;
  bool is_raw_;
};

VtkXmlFile::VtkXmlFile(std::string bytes, std::string file_name)
    : bytes_(std::move(bytes)), file_name_(std::move(file_name)), unclaimed_(bytes_.size())
{
  if (bytes_.starts_with("# vtk")) {
    throw FileError(fmt::format("{}: this is a legacy VTK file, not XML. Give it the extension .vtk.", file_name_));
  }
  XmlHead head = parse_xml_head(bytes_, file_name_, "AppendedData");
  root_ = std::move(head.root);
  if (root_.name != "VTKFile") {
    fail(root_, fmt::format("the root is {}, not VTKFile. Check the path.", excerpt(root_.name)));
  }
  read_encoding();
  if (head.rest) {
    find_appended_data(*head.rest);
  }
}

void VtkXmlFile::read_encoding()
{
  const auto is_second = [&](std::string_view key, std::string_view first, std::string_view second) {
    const std::string_view value = root_.attribute(key).value_or(first);
    if (value != first && value != second) {
      fail(root_, fmt::format("{} is {}. Make it {} or {}.", key, excerpt(value), first, second));
    }
    return value == second;
  };
  order_ = is_second("byte_order", "LittleEndian", "BigEndian") ? std::endian::big : std::endian::little;
  header_type_ = is_second("header_type", "UInt32", "UInt64") ? NumberType::UInt64 : NumberType::UInt32;
}

void VtkXmlFile::find_appended_data(std::string_view rest)
{
  const XmlElement *element = root_.child("AppendedData");
  if (element == nullptr) {
    fail(root_, "AppendedData lies inside another element than VTKFile. Close the elements before it.");
  }
  const std::string_view encoding = element->attribute("encoding").value_or("base64");
  if (encoding != "raw" && encoding != "base64") {
    fail(*element, fmt::format("the encoding is {}. Make it raw or base64.", excerpt(encoding)));
  }
  appended_is_raw_ = encoding == "raw";
  const std::size_t end = rest.rfind("</AppendedData");
  if (end == std::string_view::npos || rest.find("</VTKFile", end) == std::string_view::npos) {
    fail(*element, fmt::format("the file ends before AppendedData and VTKFile are closed. {}", incomplete));
  }
  const std::size_t mark = rest.find_first_not_of(" \t\r\n");
  if (mark != end && rest[mark] != '_') {
    fail(*element, "AppendedData does not start with an underscore. Put one before the data.");
  }
  appended_ = mark == end ? "" : rest.substr(mark + 1, end - mark - 1);
}

std::size_t VtkXmlFile::count(const XmlElement &element, std::string_view key,
                              std::optional<std::size_t> fallback) const
{
  const std::string_view text = trim(element.attribute(key).value_or(""));
  const auto number = text.empty() ? fallback : parse_number<std::size_t>(text);
  if (!number) {
    fail(element, fmt::format("expected a count for {}, but found {}. Correct the file, or export it again.", key,
                              text.empty() ? "none" : excerpt(text)));
  }
  return *number;
}

NumberType VtkXmlFile::type(const XmlElement &array) const
{
  const std::string_view name = array.attribute("type").value_or("");
  for (const auto &[candidate, type] : vtk_xml_types) {
    if (lower_case(candidate) == lower_case(name)) {
      return type;
    }
  }
  fail(array, fmt::format("{} has the type {}. Use Float64, Float32, Int32 or another numeric type.", describe(array),
                          excerpt(name)));
}

template <typename Number>
std::vector<Number> VtkXmlFile::numbers(const XmlElement &array, std::size_t tuples, std::size_t components)
{
  if (components == 0 || components > most_components) {
    fail(array, fmt::format("{} has {} components. Give it 1 to {}.", describe(array), components, most_components));
  }
  constexpr std::size_t beyond_any_file = std::size_t{1} << 56; // and far enough from overflow
  if (tuples > beyond_any_file / components) {
    fail(array, fmt::format("{} needs {} x {} values, which the file cannot hold. Check the counts.", describe(array),
                            tuples, components));
  }
  const std::size_t size = tuples * components;
  const NumberType stored = type(array);
  const auto stated = array.attribute("format") ? array.attribute("format") : array.attribute("Format");
  const std::string format = lower_case(stated.value_or(array.attribute("offset") ? "appended" : "ascii"));
  if (format == "ascii") {
    return parse_text<Number>(array, size);
  }
  if (format != "binary" && format != "appended") {
    fail(array, fmt::format("the format is {}. Make it ascii, binary or appended.", excerpt(format)));
  }
  if (std::is_integral_v<Number> && is_real(stored)) {
    fail(array, fmt::format("{} must hold integers. Give it a type such as Int64.", describe(array)));
  }
  const bool bits = lower_case(array.attribute("type").value_or("")) == "bit";
  std::string storage;
  const std::string_view bytes =
      read_bytes(array, format == "appended", bits ? (size + 7) / 8 : size * stored_size(stored), storage);
  return bits ? decode_bits<Number>(bytes, size) : decode_numbers<Number>(bytes, stored, order_);
}

template std::vector<double> VtkXmlFile::numbers(const XmlElement &, std::size_t, std::size_t);
template std::vector<std::int64_t> VtkXmlFile::numbers(const XmlElement &, std::size_t, std::size_t);
template std::vector<std::uint64_t> VtkXmlFile::numbers(const XmlElement &, std::size_t, std::size_t);

template <typename Number>
std::vector<Number> VtkXmlFile::parse_text(const XmlElement &array, std::size_t size) const
{
  const std::string_view text = array.content();
  std::vector<Number> result;
  result.reserve(std::min(size, text.size() / 2 + 1));
  std::size_t position = 0;
  for (auto word = next_word(text, position); !word.empty(); word = next_word(text, position)) {
    const auto number = parse_number<Number>(word, Notation::Fortran);
    if (!number) {
      throw FileError(fmt::format("{}:{}: expected {} as value {} of {}, but found {}. Correct the value.", file_name_,
                                  array.line + std::count(text.begin(), text.begin() + position, '\n'),
                                  std::is_integral_v<Number> ? "an integer" : "a number", result.size() + 1,
                                  describe(array), excerpt(word)));
    }
    result.push_back(*number);
  }
  if (result.size() != size) {
    fail(array, fmt::format("{} has {} values, but needs {}. Check the counts of points, cells and components.",
                            describe(array), result.size(), size));
  }
  return result;
}

std::string_view VtkXmlFile::read_bytes(const XmlElement &array, bool appended, std::size_t size, std::string &storage)
{
  std::string_view text = array.content();
  if (appended) {
    const std::size_t offset = count(array, "offset");
    if (!appended_ || offset > appended_->size()) {
      fail(array, fmt::format("{} has the offset {}, but there are {} bytes of AppendedData. {}", describe(array),
                              offset, appended_.value_or("").size(), incomplete));
    }
    text = appended_->substr(offset);
  }
  if (size == 0 && trim(text.substr(0, 256)).empty()) { // some writers give an empty array no header
    return {};
  }
  Input input(text, appended && appended_is_raw_);
  const std::size_t before = input.most_left();
  std::string_view bytes;
  if (root_.attribute("compressor").value_or("").empty()) {
    require_size(array, read_header(array, input, 1).front(), size);
    bytes = take(array, input, size, storage);
  } else {
    storage = read_blocks(array, input, size);
    bytes = storage;
  }
  if (before - input.most_left() > unclaimed_) {
    fail(array, "the arrays overlap, and together take more bytes than the file has. Check their offsets.");
  }
  unclaimed_ -= before - input.most_left();
  return bytes;
}

std::string VtkXmlFile::read_blocks(const XmlElement &array, Input &input, std::size_t size) const
{
  const std::string_view compressor = root_.attribute("compressor").value_or("");
  const Codec *codec = find_codec(compressor);
  if (codec == nullptr || codec->expand == nullptr) {
    fail(root_, fmt::format("the compressor {} is {}. Save the file with zlib or LZ4.", excerpt(compressor),
                            codec == nullptr ? "unknown" : "not in this build of rbfmap, which found no liblzma"));
  }
  const std::vector<std::uint64_t> header = read_header(array, input, 3);
  const std::vector<std::uint64_t> stored_sizes = read_header(array, input, header[0]);
  const std::size_t last_size = header[2] == 0 ? header[1] : header[2];
  std::vector<CompressedBlock> blocks;
  std::size_t stored = 0;
  std::size_t expanded = 0;
  for (const std::uint64_t stored_size : stored_sizes) {
    const std::size_t block_size = blocks.size() + 1 == stored_sizes.size() ? last_size : header[1];
    if (stored_size > input.most_left() - stored) {
      fail(array, fmt::format("{} announces more compressed bytes than the {} that follow. {}", describe(array),
                              input.most_left(), incomplete));
    }
    if (stored_size == 0 || block_size > stored_size * codec->most_ratio) {
      fail(array, fmt::format("{} has a compressed block of {} bytes, which cannot hold the {} that it announces. {}",
                              describe(array), stored_size, block_size, incomplete));
    }
    blocks.push_back({{}, expanded, block_size});
    stored += stored_size;
    expanded += block_size;
  }
  require_size(array, expanded, size);
  std::string storage;
  std::string_view bytes = take(array, input, stored, storage);
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    blocks[block].bytes = bytes.substr(0, stored_sizes[block]);
    bytes.remove_prefix(stored_sizes[block]);
  }
  std::optional<std::string> result = decompress(*codec, blocks);
  if (!result) {
    fail(array, fmt::format("the compressed data of {} are damaged. Copy or export the file again.", describe(array)));
  }
  return std::move(*result);
}

std::vector<std::uint64_t> VtkXmlFile::read_header(const XmlElement &array, Input &input, std::size_t entries) const
{
  if (entries > input.most_left() / stored_size(header_type_)) {
    fail(array, fmt::format("the header of {} is longer than the {} bytes that follow. {}", describe(array),
                            input.most_left(), incomplete));
  }
  std::string storage;
  return decode_numbers<std::uint64_t>(take(array, input, entries * stored_size(header_type_), storage), header_type_,
                                       order_);
}

std::string_view VtkXmlFile::take(const XmlElement &array, Input &input, std::size_t size, std::string &storage) const
{
  if (size > input.most_left()) {
    fail(array, fmt::format("{} announces {} bytes, but at most {} follow. {}", describe(array), size,
                            input.most_left(), incomplete));
  }
  const std::string_view bytes = input.read(size, storage);
  if (bytes.size() != size) {
    fail(array, fmt::format("the base64 of {} is cut short or damaged. {}", describe(array), incomplete));
  }
  return bytes;
}

void VtkXmlFile::require_size(const XmlElement &array, std::size_t stated, std::size_t needed) const
{
  if (stated != needed) {
    fail(array, fmt::format("{} announces {} bytes, but needs {}. Check the counts of points, cells and components, "
                            "the type, header_type and byte_order.",
                            describe(array), stated, needed));
  }
}

void VtkXmlFile::fail(const XmlElement &element, std::string_view message) const
{
  throw FileError(fmt::format("{}:{}: {}", file_name_, element.line, message));
}

} // namespace rbfmap::io
