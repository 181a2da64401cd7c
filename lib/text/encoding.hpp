#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rbfmap
{

/// A file's text without a byte order mark, and with '\n' alone at the end of each line. UTF-16 becomes UTF-8, or
/// nothing if it is broken. Other bytes stay as they are.
std::optional<std::string> decode_text(std::string bytes);

bool is_utf8(std::string_view text);

/// The characters of UTF-8. Of any other text, each byte is one, as in Latin-1.
std::u32string to_characters(std::string_view text);

/// Nothing if a number is no character.
std::optional<std::string> to_utf8(std::u32string_view characters);

} // namespace rbfmap
