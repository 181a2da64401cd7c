#pragma once

#include "files/file_error.hpp"
#include "text/numbers.hpp"

#include <algorithm>
#include <array>

namespace rbfmap::io
{

/// As `decode_text`, and throws where that fails.
std::string normalize_text(std::string bytes, const std::string &file_name);

constexpr bool is_space(char character)
{
  return character == ' ' || (character >= '\t' && character <= '\r');
}

constexpr std::string_view trim(std::string_view text)
{
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

/// The trimmed characters from a column on, as far as the line has them.
constexpr std::string_view columns_of(std::string_view line, std::size_t first, std::size_t width)
{
  return first < line.size() ? trim(line.substr(first, width)) : std::string_view();
}

/// The number of '\n' in a text. It is quick where lines are long, as in base64.
std::size_t count_lines(std::string_view text);

/// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

/// Quotes a piece of a file for a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

using rbfmap::parse_number;

/// Appends the shortest text that reads back as the same number.
template <typename Number>
void append_number(std::string &text, Number number)
{
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

} // namespace rbfmap::io
