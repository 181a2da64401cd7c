#include "files/vtk/vtk_scanner.hpp"

#include "files/binary.hpp"
#include "files/file_error.hpp"
#include "files/vtk/vtk_rules.hpp"
#include "files/vtk/vtk_types.hpp"
#include "text/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>

namespace rbfmap::io
{
namespace
{

/// Whether the word after the version and the title says so.
bool is_binary_file(std::string_view bytes)
{
  std::size_t position = bytes.find('\n');
  position = position == std::string_view::npos ? position : bytes.find('\n', position + 1);
  return position != std::string_view::npos && lower_case(next_word(bytes, position)) == "binary";
}

} // namespace

VtkScanner::VtkScanner(std::string bytes, std::string file_name)
    : binary_(is_binary_file(bytes)), text_(binary_ ? std::move(bytes) : normalize_text(std::move(bytes), file_name)),
      file_name_(std::move(file_name))
{
}

std::string VtkScanner::describe(std::string_view word)
{
  if (word.empty()) {
    return "the end of the file";
  }
  return is_utf8(word) ? excerpt(word) : "binary data";
}

std::string_view VtkScanner::word()
{
  return next_word(text_, position_);
}

std::string_view VtkScanner::line()
{
  const std::size_t start = position_;
  const std::size_t end = std::min(text_.find('\n', start), text_.size());
  position_ = std::min(end + 1, text_.size());
  return trim(std::string_view(text_).substr(start, end - start));
}

bool VtkScanner::at_line_end() const
{
  const std::size_t next = text_.find_first_not_of(" \t\r", position_);
  return next == std::string::npos || text_[next] == '\n';
}

bool VtkScanner::accept(std::string_view keyword)
{
  const std::size_t start = position_;
  // Only as far as the keyword could reach, since binary data may follow.
  const std::size_t first = std::min(text_.find_first_not_of(" \t\n\v\f\r", start), text_.size());
  const std::string_view near = std::string_view(text_).substr(0, first + keyword.size() + 1);
  if (lower_case(next_word(near, position_)) == lower_case(keyword)) {
    return true;
  }
  position_ = start;
  return false;
}

void VtkScanner::expect(std::string_view keyword)
{
  if (!accept(keyword)) {
    fail(fmt::format("expected {}, but found {}. Correct the file, or export it again.", keyword, describe(word())));
  }
}

std::size_t VtkScanner::count(std::string_view what)
{
  const std::string_view text = word();
  const auto number = parse_number<std::size_t>(text);
  if (!number) {
    fail(fmt::format("expected a count for {}, but found {}. Correct the file, or export it again.", what,
                     describe(text)));
  }
  return *number;
}

std::string VtkScanner::name()
{
  const std::string_view text = word();
  if (text.empty()) {
    fail("expected the name of an array, but found the end of the file. Check that the file is complete.");
  }
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char *digits = text.data() + i + 1;
    unsigned code = 0;
    if (text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      result += static_cast<char>(code);
      i += 2;
    } else {
      result += text[i];
    }
  }
  return result;
}

VtkType VtkScanner::type(std::string_view what)
{
  const std::string_view text = word();
  const std::string lower = lower_case(text);
  for (const auto &[type_name, number_type] : vtk_types) {
    if (type_name == lower) {
      return {number_type, lower == "vtkidtype" ? NumberType::Int32 : number_type, lower == "bit"};
    }
  }
  fail(fmt::format("expected the type of {}, but found {}. Use double, float, int or another numeric type, and write "
                   "a space in a name as %20.",
                   what, describe(text)));
}

template <typename Number>
std::vector<Number> VtkScanner::numbers(VtkType type, std::size_t tuples, std::size_t components, std::string_view what)
{
  const std::size_t bits_each = !binary_ ? 8 : type.bits ? 1 : 8 * stored_size(type.stored);
  require_room(tuples, components, bits_each, what);
  const std::size_t count = tuples * components;
  std::vector<Number> result;
  if (binary_) {
    if (std::is_integral_v<Number> && is_real(type.stored)) {
      fail(fmt::format("{} must hold integers. Give it a type such as vtktypeint64.", what));
    }
    line();
    const std::string_view bytes = take((count * bits_each + 7) / 8, what);
    result =
        type.bits ? decode_bits<Number>(bytes, count) : decode_numbers<Number>(bytes, type.stored, std::endian::big);
  } else {
    result = parse_numbers<Number>(count, what);
  }
  skip_metadata(components);
  return result;
}

template <typename Number>
std::vector<Number> VtkScanner::parse_numbers(std::size_t count, std::string_view what)
{
  std::vector<Number> result(count);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::string_view text = word();
    const auto number = parse_number<Number>(text, Notation::Fortran);
    if (!number) {
      fail(fmt::format("expected {} as value {} of {} in {}, but found {}. Check the value, the section's count, and "
                       "that the file is complete.",
                       std::is_integral_v<Number> ? "an integer" : "a number", i + 1, result.size(), what,
                       describe(text)));
    }
    result[i] = *number;
  }
  return result;
}

template std::vector<double> VtkScanner::numbers(VtkType, std::size_t, std::size_t, std::string_view);
template std::vector<std::int64_t> VtkScanner::numbers(VtkType, std::size_t, std::size_t, std::string_view);
template std::vector<std::uint64_t> VtkScanner::numbers(VtkType, std::size_t, std::size_t, std::string_view);

void VtkScanner::skip_strings(std::size_t tuples, std::size_t components, bool variants, std::string_view what)
{
  require_room(tuples, components, 8, what);
  line();
  for (std::size_t i = 0; i < tuples * components; ++i) {
    const auto first = static_cast<unsigned char>(take(1, what).front());
    if (!binary_ || variants) {
      --position_;
      line();
      continue;
    }
    // The two highest bits say whether the length takes 8, 4, 2 or 1 bytes.
    std::size_t length = first & 63;
    for (const char byte : take((8 >> (first >> 6)) - 1, what)) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    take(length, what);
  }
  skip_metadata(components);
}

std::string_view VtkScanner::take(std::size_t size, std::string_view what)
{
  const std::string_view bytes = std::string_view(text_).substr(position_, size);
  if (bytes.size() != size) {
    fail(
        fmt::format("{} needs {} more bytes, but only {} bytes follow. Check the count, and that the file is complete.",
                    what, size, bytes.size()));
  }
  position_ += size;
  return bytes;
}

void VtkScanner::fail(const std::string &message) const
{
  if (binary_) {
    throw FileError(fmt::format("{}: at byte {}: {}", file_name_, position_, message));
  }
  const auto read = std::string_view(text_).substr(0, position_ == 0 ? 0 : position_ - 1);
  throw FileError(fmt::format("{}:{}: {}", file_name_, 1 + std::count(read.begin(), read.end(), '\n'), message));
}

void VtkScanner::require_room(std::size_t tuples, std::size_t components, std::size_t bits_each,
                              std::string_view what) const
{
  if (components == 0 || components > most_components) {
    fail(fmt::format("{} has {} components. Give it 1 to {}.", what, components, most_components));
  }
  const std::size_t bytes_left = text_.size() - position_;
  if (tuples > 8 * bytes_left / bits_each / components) {
    fail(fmt::format("{} announces {} x {} values, but only {} bytes follow. Check the count, and that the file is "
                     "complete.",
                     what, tuples, components, bytes_left));
  }
}

void VtkScanner::skip_metadata(std::size_t components)
{
  if (!accept("METADATA")) {
    return;
  }
  line();
  while (true) {
    const std::size_t start = position_;
    const std::string entry = lower_case(line());
    if (entry.empty()) {
      return;
    }
    if (entry == "component_names") { // a component without a name is an empty line, which does not end the block
      for (std::size_t i = 0; i < components && position_ < text_.size(); ++i) {
        line();
      }
    } else if (entry.find_first_of(" \t") != std::string::npos && !entry.starts_with("information ") &&
               !entry.starts_with("name ") && !entry.starts_with("data ")) {
      position_ = start; // the closing empty line is missing, and this is the next section
      return;
    }
  }
}

} // namespace rbfmap::io
