#include "files/tables/npy_literal.hpp"

#include "files/text.hpp"
#include "text/encoding.hpp"

#include <algorithm>
#include <cstdint>

namespace rbfmap::io
{
namespace
{

constexpr int deepest_literal = 16;

class LiteralParser
{
public:
  LiteralParser(std::string_view text, bool utf8, const std::string &file_name)
      : rest_(text), utf8_(utf8), file_name_(file_name)
  {
  }

  Literal parse()
  {
    Literal result = value(1);
    if (!trim(rest_).empty()) {
      fail("text after its end");
    }
    return result;
  }

private:
  Literal value(int depth)
  {
    if (depth > deepest_literal) {
      fail(fmt::format("more than {} levels of nesting", deepest_literal));
    }
    for (const std::string_view brackets : {"{}", "[]", "()"}) {
      if (take(brackets[0])) {
        return group(brackets[1], depth);
      }
    }
    if (rest_.starts_with("u'") || rest_.starts_with("u\"")) { // Python 2
      rest_.remove_prefix(1);
    }
    for (const char quote : {'\'', '"'}) {
      if (take(quote)) {
        return string(quote);
      }
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,:{}[]()'\""));
    if (word.empty()) {
      fail("no value");
    }
    rest_.remove_prefix(word.size());
    return {Literal::Kind::Word, std::string(word)};
  }

  Literal group(char closing, int depth)
  {
    Literal result{Literal::Kind::Group};
    for (bool separated = true; !take(closing); separated = take(',')) {
      if (!separated) {
        fail("no comma or closing bracket");
      }
      result.items.push_back(value(depth + 1));
      if (closing == '}') {
        if (!take(':')) {
          fail("no colon");
        }
        result.items.push_back(value(depth + 1));
      }
    }
    return result;
  }

  Literal string(char quote)
  {
    Literal result{Literal::Kind::String};
    for (char character = next(); character != quote; character = next()) {
      if (character == '\\' || (!utf8_ && static_cast<unsigned char>(character) > 127)) {
        const char32_t code = character == '\\' ? escaped() : static_cast<unsigned char>(character);
        result.text += to_utf8({&code, 1});
      } else {
        result.text += character;
      }
    }
    if (!is_utf8(result.text)) {
      fail("a name that is not UTF-8");
    }
    return result;
  }

  char32_t escaped()
  {
    const char letter = next();
    if (const std::size_t simple = std::string_view("\\'\"nrt").find(letter); simple != std::string_view::npos) {
      return static_cast<unsigned char>("\\'\"\n\r\t"[simple]);
    }
    const std::size_t count = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    const std::string_view digits = rest_.substr(0, count);
    const std::optional<char32_t> code = parse_hexadecimal(digits);
    if (!code || *code > 0x10FFFF) {
      fail("an unknown escape");
    }
    rest_.remove_prefix(digits.size());
    return *code;
  }

  char next()
  {
    if (rest_.empty()) {
      fail("no closing quote");
    }
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  /// Skips spaces, and then the character if it is there.
  bool take(char character)
  {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.starts_with(character) && next() == character;
  }

  [[noreturn]] void fail(const std::string &fault) const
  {
    fail_at(file_name_, "the NPY header has {} at {}. Save the array again with numpy.save.", fault,
            excerpt(trim(rest_)));
  }

  std::string_view rest_;
  bool utf8_;
  const std::string &file_name_;
};

} // namespace

Literal parse_literal(std::string_view text, bool utf8, const std::string &file_name)
{
  return LiteralParser(text, utf8, file_name).parse();
}

std::string string_literal(std::string_view name)
{
  std::string result = "'";
  for (const std::uint32_t code : to_characters(name)) {
    if (code >= ' ' && code <= '~' && code != '\'' && code != '\\') {
      result += static_cast<char>(code);
    } else {
      result += code <= 0xFFFF ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
    }
  }
  return result + '\'';
}

} // namespace rbfmap::io
