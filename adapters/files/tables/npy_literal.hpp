#pragma once

// The header of an NPY file is a Python literal. It is parsed here, and never evaluated.

#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::io
{

struct Literal {
  enum class Kind { Word, String, Group }; ///< a word is a number, True or False; a group is a dict, list or tuple

  Kind kind = Kind::Word;
  std::string text{};           ///< UTF-8
  std::vector<Literal> items{}; ///< a dict's keys and values alternate
};

/// The text is Latin-1 unless `utf8`. Throws `FileError`.
Literal parse_literal(std::string_view text, bool utf8, const std::string &file_name);

/// A name as a Python string in ASCII. Bytes that are no UTF-8 are taken as Latin-1.
std::string string_literal(std::string_view name);

} // namespace rbfmap::io
