#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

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

/// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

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

/// Takes a decimal comma and Fortran's exponents too.
std::optional<double> parse_real(std::string_view entry);

/// The word at or after `position`, which moves to its end. Empty at the end of the text.
inline std::string_view next_word(std::string_view text, std::size_t &position)
{
  std::size_t start = position;
  while (start < text.size() && is_space(text[start])) {
    ++start;
  }
  std::size_t end = start;
  while (end < text.size() && !is_space(text[end])) {
    ++end;
  }
  position = end;
  return text.substr(start, end - start);
}

/// Takes Fortran's exponents too, but no comma, which could also separate two values.
template <typename Number>
std::optional<Number> parse_value(std::string_view word)
{
  const auto number = parse_number<Number>(word);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!number && word.find(',') == std::string_view::npos) {
      return parse_real(word);
    }
  }
  return number;
}

/// As `parse_value`, and takes any exponent without its letter, as in 1.5-3.
std::optional<double> parse_fortran(std::string_view entry);

/// Appends the shortest text that reads back as the same number.
template <typename Number>
void append_number(std::string &text, Number number)
{
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

} // namespace rbfmap::io
