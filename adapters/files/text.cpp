#include "files/text.hpp"

#include "files/file_error.hpp"
#include "text/encoding.hpp"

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

std::string_view trim(std::string_view text)
{
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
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

} // namespace rbfmap::io
