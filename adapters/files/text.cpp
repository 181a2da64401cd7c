#include "files/text.hpp"

#include "files/file_error.hpp"
#include "text/encoding.hpp"

#include <locale>

namespace rbfmap::io
{

std::string normalize_text(std::string bytes, const std::string &file_name)
{
  std::optional<std::string> text = decode_text(std::move(bytes));
  if (!text) {
    throw FileError(file_name + ": the text starts as UTF-16, but does not go on so. Save it as UTF-8.");
  }
  return std::move(*text);
}

std::string upper_case(std::string_view text)
{
  std::string result(text);
  std::use_facet<std::ctype<char>>(std::locale::classic()).toupper(result.data(), result.data() + result.size());
  return result;
}

std::string lower_case(std::string_view text)
{
  std::string result(text);
  for (char &character : result) {
    if (character >= 'A' && character <= 'Z') {
      character = static_cast<char>(character - 'A' + 'a');
    }
  }
  return result;
}

std::string excerpt(std::string_view text)
{
  constexpr std::size_t longest = 60;
  std::string result = "\"";
  for (const char character : text.substr(0, longest)) {
    if (character == '\t') {
      result += "\\t";
    } else {
      result += static_cast<unsigned char>(character) < ' ' ? '?' : character;
    }
  }
  return result + (text.size() > longest ? "...\"" : "\"");
}

std::optional<double> parse_real(std::string_view entry)
{
  if (const auto plain = parse_number<double>(entry)) {
    return plain;
  }
  if (entry.empty() || entry.back() < '0' || entry.back() > '9') {
    return std::nullopt;
  }
  std::string text(entry);
  for (char &character : text) {
    character = character == ',' ? '.' : character == 'D' || character == 'd' ? 'e' : character;
  }
  // Fortran drops the letter from an exponent of three digits: 0.1-100.
  if (const std::size_t sign = text.find_last_of("+-"); sign != std::string::npos && sign + 4 == text.size() &&
                                                        text.find('.') < sign && lower_case(text)[sign - 1] != 'e') {
    text.insert(sign, 1, 'e');
  }
  return parse_number<double>(text);
}

std::optional<double> parse_fortran(std::string_view entry)
{
  if (const auto plain = parse_value<double>(entry)) {
    return plain;
  }
  const std::size_t sign = entry.find_last_of("+-");
  if (sign == std::string_view::npos || entry.find('.') > sign) {
    return std::nullopt;
  }
  return parse_number<double>(std::string(entry).insert(sign, 1, 'e'));
}

} // namespace rbfmap::io
