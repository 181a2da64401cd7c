#include "text/encoding.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <locale>

namespace rbfmap
{
namespace
{

/// Converts to or from UTF-8 by the C++ library's facet. iconv would load modules that a small container lacks.
template <class To, class From>
std::optional<std::basic_string<To>> convert(std::basic_string_view<From> text)
{
  using Facet = std::codecvt<std::conditional_t<sizeof(To) == 1, From, To>, char8_t, std::mbstate_t>;
  constexpr std::size_t choice = sizeof(To) == 1 ? 0 : 1;
  constexpr auto direction = std::get<choice>(std::pair(&Facet::out, &Facet::in));
  std::basic_string<To> result(4 * text.size() / sizeof(To), 0);
  std::mbstate_t state{};
  const From *read = nullptr;
  To *written = nullptr;
  (std::use_facet<Facet>(std::locale::classic()).*direction)(state, text.data(), text.data() + text.size(), read,
                                                             result.data(), result.data() + result.size(), written);
  result.resize(written - result.data());
  return read == text.data() + text.size() ? std::optional(std::move(result)) : std::nullopt;
}

} // namespace

std::optional<std::string> decode_text(std::string bytes)
{
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    std::u16string units(bytes.size() / 2, 0);
    std::memcpy(units.data(), bytes.data(), 2 * units.size());
    if (units[0] != u'\uFEFF') {
      ::swab(bytes.data(), units.data(), 2 * std::ssize(units));
    }
    const auto text = convert<char8_t, char16_t>(units);
    if (!text || bytes.size() % 2 != 0) {
      return std::nullopt;
    }
    bytes.assign(text->begin(), text->end());
  }
  bytes.erase(0, bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  std::size_t size = std::min(bytes.find('\r'), bytes.size());
  for (std::size_t i = size; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') {
      bytes[size++] = bytes[i] == '\r' ? '\n' : bytes[i];
    }
  }
  bytes.resize(size);
  return bytes;
}

std::u32string to_characters(std::string_view name)
{
  const std::u8string bytes(name.begin(), name.end());
  const auto characters = convert<char32_t, char8_t>(bytes);
  const auto is_surrogate = [](char32_t code) { return code >= 0xD800 && code < 0xE000; }; // the facet lets these pass
  return characters && std::ranges::none_of(*characters, is_surrogate) ? *characters
                                                                       : std::u32string(bytes.begin(), bytes.end());
}

std::string to_utf8(std::u32string_view characters)
{
  const std::u8string bytes = convert<char8_t>(characters).value_or(u8"\xFF");
  return {bytes.begin(), bytes.end()};
}

} // namespace rbfmap
