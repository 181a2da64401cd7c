#pragma once

#include "files/mesh_data.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::io
{

struct VtkType {
  NumberType type;
  NumberType stored = type; ///< in a binary file
  bool bits = false;        ///< eight to a byte, in a binary file
};

/// Reads the words and arrays of a legacy VTK file. `what` names the section in messages.
class VtkScanner
{
public:
  VtkScanner(std::string bytes, std::string file_name);

  /// The next word, on whatever line; empty at the end of the file.
  std::string_view word();

  /// The rest of the current line.
  std::string_view line();

  [[nodiscard]] bool at_line_end() const;

  /// Takes the next word if it is this keyword, in either case.
  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);

  std::size_t count(std::string_view what);

  /// The name of an array, with its %XX escapes undone.
  std::string name();

  VtkType type(std::string_view what);

  [[nodiscard]] bool is_binary() const { return binary_; }

  /// Reads `tuples` times `components` numbers and their metadata, as double, int64_t or uint64_t.
  template <typename Number>
  std::vector<Number> numbers(VtkType type, std::size_t tuples, std::size_t components, std::string_view what);

  /// Reads a type and the numbers that follow it.
  template <typename Number>
  std::vector<Number> typed_numbers(std::size_t tuples, std::size_t components, std::string_view what)
  {
    return numbers<Number>(type(what), tuples, components, what);
  }

  /// Passes over an array of strings or of variants, and over its metadata.
  void skip_strings(std::size_t tuples, std::size_t components, bool variants, std::string_view what);

  /// A word as a message shows it.
  static std::string describe(std::string_view word);

  /// Throws, naming the line that was read last, or the byte of a binary file.
  [[noreturn]] void fail(const std::string &message) const;

private:
  template <typename Number>
  std::vector<Number> parse_numbers(std::size_t count, std::string_view what);

  std::string_view take(std::size_t size, std::string_view what);
  void require_room(std::size_t tuples, std::size_t components, std::size_t bits_each, std::string_view what) const;
  void skip_metadata(std::size_t components);

  bool binary_;
  std::string text_;
  std::string file_name_;
  std::size_t position_ = 0;
};

} // namespace rbfmap::io
