#include "text/encoding.hpp"

#include <iconv.h>

#include <cstdint>
#include <cstring>

namespace rbfmap
{
namespace
{

static_assert(sizeof(wchar_t) == sizeof(char32_t));

/// No byte becomes more than `growth` bytes.
std::optional<std::string> convert(std::string_view bytes, const char *from, const char *to, std::size_t growth)
{
  std::string result(growth * bytes.size(), '\0');
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return std::nullopt;
  }
  char *input = const_cast<char *>(bytes.data());
  char *output = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  iconv(converter, &input, &unread, &output, &room);
  iconv_close(converter);
  result.resize(result.size() - room);
  return unread == 0 ? std::optional(std::move(result)) : std::nullopt;
}

} // namespace

std::optional<std::string> decode_text(std::string bytes)
{
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  auto text = is_utf16 ? convert(bytes, "UTF-16", "UTF-8", 2) : std::optional(std::move(bytes));
  if (text && (text->starts_with("\xEF\xBB\xBF") || text->find('\r') != std::string::npos)) {
    std::string &letters = *text;
    std::size_t size = 0;
    for (std::size_t i = letters.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < letters.size(); ++i) {
      if (letters[i] != '\r' || letters[i + 1] != '\n') {
        letters[size++] = letters[i] == '\r' ? '\n' : letters[i];
      }
    }
    letters.resize(size);
  }
  return text;
}

bool is_utf8(std::string_view text)
{
  return convert(text, "UTF-8", "UTF-16LE", 2).has_value();
}

std::u32string to_characters(std::string_view text)
{
  const std::string wide = convert(text, is_utf8(text) ? "UTF-8" : "LATIN1", "WCHAR_T", 4).value_or("");
  std::u32string characters(wide.size() / sizeof(char32_t), 0);
  std::memcpy(characters.data(), wide.data(), wide.size());
  return characters;
}

std::optional<std::string> to_utf8(std::u32string_view characters)
{
  return convert({reinterpret_cast<const char *>(characters.data()), 4 * characters.size()}, "WCHAR_T", "UTF-8", 2);
}

} // namespace rbfmap
