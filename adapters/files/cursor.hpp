#pragma once

#include "files/text.hpp"

namespace rbfmap::io
{

/// A position in a file whose lines end in '\n'. It moves by lines, words, numbers or bytes, and is cheap to copy.
/// An argument `what` is the name that a message gives to the thing being read.
class Cursor
{
public:
  Cursor() = default;
  Cursor(std::string_view text, std::string_view file_name, std::size_t first_line = 1,
         const char *end_name = "the end of the file")
      : text_(text), file_name_(file_name), first_line_(first_line), end_name_(end_name)
  {
  }

  /// Moves past the next line that has any content. Spreadsheets save an empty row as bare separators.
  bool next_line();

  /// The line that `next_line` has passed last.
  [[nodiscard]] std::string_view line() const { return line_; }

  /// A cursor for the words of `line()`, from a column on.
  [[nodiscard]] Cursor within_line(std::size_t column = 0) const;

  /// Takes the rest of the present line, and returns it trimmed.
  std::string_view finish_line();

  /// Takes the next word, on whatever line. The word is empty at the end of the text.
  std::string_view word();

  /// Takes the next word if it is this keyword, in either case.
  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);

  /// Takes the next word if it is a number.
  template <typename Number>
  std::optional<Number> accept_number(Notation notation = Notation::Fortran)
  {
    std::string_view after = text_.substr(word_start());
    auto number = take_number<Number>(after);
    if (!number || !(after.empty() || is_space(after.front()))) {
      Cursor ahead = *this;
      number = parse_number<Number>(ahead.word(), notation);
      after = number ? ahead.rest() : rest();
    }
    position_ = text_.size() - after.size();
    return number;
  }

  template <typename Number>
  Number number(std::string_view what, Notation notation = Notation::Fortran)
  {
    const auto value = accept_number<Number>(notation);
    if (!value) {
      fail_expecting(what, word());
    }
    return *value;
  }

  std::string_view bytes(std::size_t size, std::string_view what);

  [[nodiscard]] std::string_view rest() const { return text_.substr(position_); }
  [[nodiscard]] std::string_view file_name() const { return file_name_; }

  /// A word as a message shows it.
  [[nodiscard]] std::string describe(std::string_view word) const;
  [[noreturn]] void fail_expecting(std::string_view what, std::string_view found) const;

  /// The place of what was taken last.
  operator Place() const;

  bool is_binary = false;

private:
  [[nodiscard]] std::size_t word_start() const
  {
    return std::find_if_not(text_.begin() + position_, text_.end(), [](char c) { return is_space(c); }) - text_.begin();
  }

  std::string_view text_;
  std::string_view file_name_;
  std::string_view line_;
  std::size_t first_line_ = 1;
  const char *end_name_ = ""; ///< what messages call the end of the text
  std::size_t position_ = 0;
};

} // namespace rbfmap::io
