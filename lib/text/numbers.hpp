#pragma once

// The number parser of options and of all file formats. No locale affects it.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace rbfmap
{

/// The spellings that a real number may have. Each notation includes the plain one.
enum class Notation {
  Plain,   ///< -1.5e3, +2, inf and nan
  Fortran, ///< 1.5D3, and 0.1-100: Fortran drops the letter from an exponent of three digits
  Deck,    ///< Fortran's, and any exponent without its letter, as in Nastran's 1.5-3
  Table,   ///< Fortran's, and a decimal comma
};

/// Removes a plain number from the start of `text`. Returns nothing if there is none that `Number` can hold.
template <typename Number>
std::optional<Number> take_number(std::string_view &text)
{
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  Number number{};
  const auto [end, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), text.data() + text.size(), number);
  text.remove_prefix(error == std::errc{} ? end - text.data() : 0);
  return error == std::errc{} ? std::optional(number) : std::nullopt;
}

/// The code in an escape such as %20 or \u00e9. Returns nothing unless all of `digits` are hexadecimal.
std::optional<char32_t> parse_hexadecimal(std::string_view digits);

/// Rewrites a real number in the plain notation.
std::string in_plain_notation(std::string_view text, Notation notation);

/// Returns nothing unless all of `text` is one number that `Number` can hold.
template <typename Number = double>
std::optional<Number> parse_number(std::string_view text, Notation notation = Notation::Plain)
{
  std::string_view rest = text;
  if (const auto number = take_number<Number>(rest); rest.empty()) {
    return number;
  }
  if (std::is_integral_v<Number> || notation == Notation::Plain || text.back() < '0' || text.back() > '9') {
    return std::nullopt;
  }
  return parse_number<Number>(in_plain_notation(text, notation));
}

} // namespace rbfmap
