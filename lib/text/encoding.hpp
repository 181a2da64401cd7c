#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rbfmap
{

/// Returns a file's text without a byte order mark, and with '\n' alone at the end of each line. Only text with the
/// mark of UTF-16 is decoded, and gives nothing if it is broken. The readers take all other bytes as they are.
std::optional<std::string> decode_text(std::string bytes);

/// The characters of a name, for the formats that must be Unicode. A name that is not UTF-8 has one for each byte.
std::u32string to_characters(std::string_view name);

/// A number that is no character makes a text that fails `is_utf8`.
std::string to_utf8(std::u32string_view characters);

inline bool is_utf8(std::string_view text)
{
  return to_utf8(to_characters(text)) == text;
}

} // namespace rbfmap
