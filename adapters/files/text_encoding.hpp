#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rbfmap::io
{

inline void append_utf8(std::string &text, char32_t code)
{
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80U | ((code >> shift) & 0x3FU));
  }
}

/// Removes the first character of a text that is not empty. If that is no UTF-8, removes one byte and returns nothing.
inline std::optional<char32_t> take_utf8(std::string_view &text)
{
  const auto lead = static_cast<unsigned char>(text.front());
  const std::string_view bytes = text.substr(0, lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
  char32_t code = bytes.size() == 1 ? lead : lead & (0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) {
    code = (code << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  std::string canonical;
  append_utf8(canonical, code);
  const bool valid = canonical == bytes && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  text.remove_prefix(valid ? bytes.size() : 1);
  return valid ? std::optional(code) : std::nullopt;
}

inline bool is_utf8(std::string_view text)
{
  while (!text.empty()) {
    if (!take_utf8(text)) {
      return false;
    }
  }
  return true;
}

/// Empty unless the bytes are UTF-16 with a byte order mark, as Excel's "Unicode Text" and PowerShell's output are.
inline std::optional<std::string> decode_utf16(std::string_view bytes)
{
  const std::size_t high = bytes.starts_with("\xFF\xFE") ? 1 : 0;
  if ((high == 0 && !bytes.starts_with("\xFE\xFF")) || bytes.size() % 2 != 0) {
    return std::nullopt;
  }
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + high]) << 8 | static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xF800U) == 0xD800) {
      at += 2;
      if (code >= 0xDC00 || at == bytes.size() || (unit(at) & 0xFC00U) != 0xDC00) {
        return std::nullopt;
      }
      code = 0x10000 + ((code & 0x3FFU) << 10) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, code);
  }
  return text;
}

} // namespace rbfmap::io
