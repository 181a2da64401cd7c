#pragma once

// The lines, entries and numbers of CSV.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::io::csv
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

/// A line cut at a separator. A space stands for any run of spaces and tabs.
struct Row {
  std::vector<std::string_view> entries; ///< without their outer quotes; a quote inside is still doubled
  std::size_t filled = 0;                ///< the number of entries up to the last that is not empty
  std::string_view fault;                ///< why the line cannot be cut, if so

  void split(std::string_view line, char separator);

  /// Empty entries at the end do not count.
  [[nodiscard]] bool has_size(std::size_t size) const { return filled <= size && size <= entries.size(); }
};

/// An entry of a `Row` with its doubled quotes made single.
std::string unquote(std::string_view entry);

/// Takes a decimal comma and Fortran's exponents too.
std::optional<double> parse_real(std::string_view entry);

/// Whether a spreadsheet would compute the text, were the apostrophes before it gone.
bool is_formula(std::string_view text);

} // namespace rbfmap::io::csv
