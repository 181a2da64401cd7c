#include "io/vtk_scanner.hpp"

#include "io/file_error.hpp"
#include "io/text.hpp"
#include "io/vtk_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>

namespace rbfmap::io
{
namespace
{

std::string describe(std::string_view word)
{
  return word.empty() ? "the end of the file" : excerpt(word);
}

} // namespace

VtkScanner::VtkScanner(std::string text, std::string file_name)
    : text_(std::move(text)), file_name_(std::move(file_name))
{
}

std::string_view VtkScanner::word()
{
  while (position_ < text_.size() && is_space(text_[position_])) {
    ++position_;
  }
  const std::size_t start = position_;
  while (position_ < text_.size() && !is_space(text_[position_])) {
    ++position_;
  }
  return std::string_view(text_).substr(start, position_ - start);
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
  const std::size_t next = text_.find_first_not_of(" \t", position_);
  return next == std::string::npos || text_[next] == '\n';
}

bool VtkScanner::accept(std::string_view keyword)
{
  const std::size_t start = position_;
  if (lower_case(word()) == lower_case(keyword)) {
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

NumberType VtkScanner::type(std::string_view what)
{
  const std::string_view text = word();
  const std::string lower = lower_case(text);
  for (const auto &[type_name, number_type] : vtk_types) {
    if (type_name == lower) {
      return number_type;
    }
  }
  fail(fmt::format("expected the type of {}, but found {}. Use double, float, int or another numeric type, and write "
                   "a space in a name as %20.",
                   what, describe(text)));
}

template <typename Number>
std::vector<Number> VtkScanner::numbers(std::size_t tuples, std::size_t components, std::string_view what)
{
  require_room(tuples, components, what);
  std::vector<Number> result(tuples * components);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::string_view text = word();
    const auto number = parse_number<Number>(text);
    if (!number) {
      fail(fmt::format("expected {} as value {} of {} in {}, but found {}. Check the value, the section's count, and "
                       "that the file is complete.",
                       std::is_integral_v<Number> ? "an integer" : "a number", i + 1, result.size(), what,
                       describe(text)));
    }
    result[i] = *number;
  }
  skip_metadata(components);
  return result;
}

template std::vector<double> VtkScanner::numbers(std::size_t, std::size_t, std::string_view);
template std::vector<std::int64_t> VtkScanner::numbers(std::size_t, std::size_t, std::string_view);
template std::vector<std::uint64_t> VtkScanner::numbers(std::size_t, std::size_t, std::string_view);

void VtkScanner::skip_strings(std::size_t tuples, std::size_t components, std::string_view what)
{
  require_room(tuples, components, what);
  line();
  for (std::size_t i = 0; i < tuples * components; ++i) {
    line();
  }
  skip_metadata(components);
}

void VtkScanner::fail(const std::string &message) const
{
  const auto read = std::string_view(text_).substr(0, position_ == 0 ? 0 : position_ - 1);
  throw FileError(fmt::format("{}:{}: {}", file_name_, 1 + std::count(read.begin(), read.end(), '\n'), message));
}

void VtkScanner::require_room(std::size_t tuples, std::size_t components, std::string_view what) const
{
  // An array without tuples takes no room, but its components still become values on the other mesh.
  constexpr std::size_t most_components = 1 << 16;
  if (components == 0 || components > most_components) {
    fail(fmt::format("{} has {} components. Give it 1 to {}.", what, components, most_components));
  }
  const std::size_t bytes_left = text_.size() - position_;
  if (tuples > bytes_left / components) {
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
      for (std::size_t i = 0; i < components; ++i) {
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
