#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace rbfmap::io
{

/// As `decode_text`, and throws where that fails.
std::string normalize_text(std::string bytes, const std::string &file_name);

constexpr bool is_space(char character)
{
  return character == ' ' || (character >= '\t' && character <= '\r');
}

std::string_view trim(std::string_view text);

/// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

/// Quotes a piece of a file for a message: shortened, and without control characters.
std::string excerpt(std::string_view text);

/// Empty unless all of `text` is one number that `Number` can hold.
template <typename Number>
std::optional<Number> parse_number(std::string_view text)
{
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number number{};
  const char *end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc{} || result.ptr != end) {
    return std::nullopt;
  }
  return number;
}

/// Appends the shortest text that reads back as the same number.
template <typename Number>
void append_number(std::string &text, Number number)
{
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

} // namespace rbfmap::io
