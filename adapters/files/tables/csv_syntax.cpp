#include "files/tables/csv_syntax.hpp"

#include "files/file_error.hpp"
#include "files/tables/table.hpp"
#include "files/text.hpp"

#include <algorithm>
#include <utility>

namespace rbfmap::io::csv
{

bool Lines::next()
{
  if (std::exchange(again_, false)) {
    return true;
  }
  while (!rest_.empty()) {
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
    ++number_;
    if (line_.find_first_not_of(",; \t\"") != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

void Lines::step_back()
{
  again_ = true;
}

std::string Lines::place() const
{
  return std::string(file_name_) + ':' + std::to_string(std::max<std::size_t>(number_, 1));
}

void Lines::fail(const std::string &message) const
{
  throw FileError(place() + ": " + message);
}

void Row::split(std::string_view line, char separator)
{
  static_assert(most_columns == 1000000, "the message names it");
  entries.clear();
  filled = 0;
  const char alternative = separator == ' ' ? '\t' : separator;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || ((line[i] == separator || line[i] == alternative) && !quoted)) {
      std::string_view entry = trim(line.substr(start, i - start));
      start = i + 1;
      if (entry.empty() && separator == ' ') {
        continue;
      }
      if (entries.size() == most_columns) {
        fault = "the line has more than 1000000 entries, which is the limit. Give each point a line of its own.";
        return;
      }
      if (entry.size() >= 2 && entry.front() == '"' && entry.back() == '"') {
        entry = entry.substr(1, entry.size() - 2);
      }
      entries.push_back(entry);
      filled = entry.empty() ? filled : entries.size();
    } else if (line[i] == '"') {
      quoted = !quoted;
    }
  }
  fault = quoted ? "a quote is not closed on its line. Close it, and double any quote within a text." : "";
}

std::string unquote(std::string_view entry)
{
  std::string text;
  for (std::size_t i = 0; i < entry.size(); i += entry.substr(i).starts_with("\"\"") ? 2 : 1) {
    text += entry[i];
  }
  return text;
}

std::optional<double> parse_real(std::string_view entry)
{
  if (const auto plain = parse_number<double>(entry)) {
    return plain;
  }
  if (entry.empty() || entry.back() < '0' || entry.back() > '9') {
    return std::nullopt;
  }
  std::string text(entry);
  for (char &character : text) {
    character = character == ',' ? '.' : character == 'D' || character == 'd' ? 'e' : character;
  }
  // Fortran drops the letter from an exponent of three digits: 0.1-100.
  if (const std::size_t sign = text.find_last_of("+-"); sign != std::string::npos && sign + 4 == text.size() &&
                                                        text.find('.') < sign && lower_case(text)[sign - 1] != 'e') {
    text.insert(sign, 1, 'e');
  }
  return parse_number<double>(text);
}

bool is_formula(std::string_view text)
{
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

} // namespace rbfmap::io::csv
