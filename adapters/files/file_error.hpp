#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace rbfmap::io
{

/// A file that cannot be read, understood or written. The message names the cause and a remedy.
class FileError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/// Where a mistake is. A file's name, a `Cursor` and an `XmlElement` all convert to a place.
struct Place {
  Place(const std::string &file_name) : file(file_name) {}
  Place(std::string_view file_name, std::size_t first_line) : file(file_name), line(first_line) {}

  std::string_view file;
  std::size_t line = 0;   ///< where `read` starts; 0 for the file as a whole
  std::string_view read;  ///< the text up to the mistake, whose lines are counted only for a message
  bool is_binary = false; ///< whether messages give the byte instead of the line

  [[nodiscard]] std::size_t line_number() const;
  [[noreturn]] void fail(std::string_view message) const;
};

/// Throws a `FileError` such as "wing.csv:12: " followed by the formatted text.
template <typename... Arguments>
[[noreturn]] void fail_at(const Place &place, fmt::format_string<Arguments...> text, Arguments &&...arguments)
{
  place.fail(fmt::format(text, std::forward<Arguments>(arguments)...));
}

/// Throws for a file that did not open or end, with the cause in `errno`.
[[noreturn]] void fail_to_read(const std::string &path);

} // namespace rbfmap::io
