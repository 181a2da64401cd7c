#include "files/tables/csv_syntax.hpp"

#include "files/tables/table.hpp"
#include "files/text.hpp"

namespace rbfmap::io::csv
{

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

bool is_formula(std::string_view text)
{
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

} // namespace rbfmap::io::csv
