#include "text/numbers.hpp"

namespace rbfmap
{

std::optional<char32_t> parse_hexadecimal(std::string_view digits)
{
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
  return error == std::errc{} && end == digits.data() + digits.size() ? std::optional<char32_t>(code) : std::nullopt;
}

std::string in_plain_notation(std::string_view text, Notation notation)
{
  std::string plain(text);
  for (char &character : plain) {
    const bool is_exponent = character == 'D' || character == 'd' || character == 'E';
    character = is_exponent ? 'e' : character == ',' && notation == Notation::Table ? '.' : character;
  }
  const std::size_t sign = plain.find_last_of("+-");
  const bool lacks_letter = sign != std::string::npos && plain.find('.') < sign && plain[sign - 1] != 'e';
  if (lacks_letter && (notation == Notation::Deck || sign + 4 == plain.size())) {
    plain.insert(sign, 1, 'e');
  }
  return plain;
}

} // namespace rbfmap
