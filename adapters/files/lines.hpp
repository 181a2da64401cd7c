#pragma once

#include <string>
#include <string_view>

namespace rbfmap::io
{

/// A position in a text whose lines end in '\n'.
class Lines
{
public:
  Lines(std::string_view text, std::string_view file_name) : rest_(text), file_name_(file_name) {}

  /// Moves to the next line that has any content. Spreadsheets save an empty row as bare separators.
  bool next();

  /// Makes `next` come to the present line again.
  void step_back();

  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(const std::string &message) const;

private:
  std::string_view rest_;
  std::string_view file_name_;
  std::string_view line_;
  std::size_t number_ = 0;
  bool again_ = false;
};

} // namespace rbfmap::io
