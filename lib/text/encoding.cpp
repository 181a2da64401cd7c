#include "text/encoding.hpp"

#include <algorithm>
#include <locale>

namespace rbfmap
{
namespace
{

// These facets are part of the C++ library, while iconv loads modules that a small container lacks.
template <class Wide>
const auto &converter()
{
  return std::use_facet<std::codecvt<Wide, char8_t, std::mbstate_t>>(std::locale::classic());
}

/// The facet for UTF-32 lets these pass.
bool has_surrogates(std::u32string_view characters)
{
  return std::ranges::any_of(characters, [](char32_t code) { return code >= 0xD800 && code < 0xE000; });
}

template <class Wide>
std::optional<std::string> encode(std::basic_string_view<Wide> text)
{
  std::u8string result(4 * text.size(), 0);
  std::mbstate_t state{};
  const Wide *read = nullptr;
  char8_t *written = nullptr;
  converter<Wide>().out(state, text.data(), text.data() + text.size(), read, result.data(),
                        result.data() + result.size(), written);
  return read == text.data() + text.size() ? std::optional(std::string(result.data(), written)) : std::nullopt;
}

std::optional<std::u32string> decode_utf8(std::string_view text)
{
  const std::u8string bytes(text.begin(), text.end());
  std::u32string result(bytes.size(), 0);
  std::mbstate_t state{};
  const char8_t *read = nullptr;
  char32_t *written = nullptr;
  converter<char32_t>().in(state, bytes.data(), bytes.data() + bytes.size(), read, result.data(),
                           result.data() + result.size(), written);
  result.resize(written - result.data());
  return read == bytes.data() + bytes.size() && !has_surrogates(result) ? std::optional(std::move(result))
                                                                        : std::nullopt;
}

/// For bytes that start with a byte order mark.
std::optional<std::string> from_utf16(std::string_view bytes)
{
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units +=
        static_cast<char16_t>(static_cast<char8_t>(bytes[i + high]) << 8 | static_cast<char8_t>(bytes[i + 1 - high]));
  }
  return bytes.size() % 2 == 0 ? encode<char16_t>(units) : std::nullopt;
}

} // namespace

std::optional<std::string> decode_text(std::string bytes)
{
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  auto text = is_utf16 ? from_utf16(bytes) : std::optional(std::move(bytes));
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
  return decode_utf8(text).has_value();
}

std::u32string to_characters(std::string_view text)
{
  if (std::optional<std::u32string> characters = decode_utf8(text)) {
    return std::move(*characters);
  }
  const std::u8string latin1(text.begin(), text.end());
  return {latin1.begin(), latin1.end()};
}

std::optional<std::string> to_utf8(std::u32string_view characters)
{
  return has_surrogates(characters) ? std::nullopt : encode(characters);
}

} // namespace rbfmap
