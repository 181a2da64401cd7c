#include "files/meshes/abaqus_text.hpp"

#include "files/text.hpp"

#include <algorithm>
#include <utility>

namespace rbfmap::io::abaqus
{
namespace
{

/// Cuts at the commas outside quotes. Empty entries at the end are dropped.
void split(std::string_view line, std::vector<std::string_view> &entries)
{
  entries.clear();
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == ',' && !quoted)) {
      entries.push_back(trim(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      quoted = !quoted;
    }
  }
  while (!entries.empty() && entries.back().empty()) {
    entries.pop_back();
  }
}

} // namespace

std::string without(std::string_view text, std::string_view characters)
{
  std::string result(text);
  std::erase_if(result, [&](char character) { return characters.find(character) != std::string_view::npos; });
  return result;
}

std::string Keyword::required(const std::string &key) const
{
  if (get(key).empty()) {
    fail_at(place, "*{} needs the parameter {}. Add it.", name, key);
  }
  return get(key);
}

void Row::read(const Cursor &line)
{
  place = line;
  split(line.line(), entries);
}

std::int64_t Row::label(std::size_t column) const
{
  const auto number = parse_number<std::int32_t>((*this)[column]);
  if (number.value_or(-1) < 0) {
    fail_at(place, "{} is no label. Give whole numbers up to 2147483647, with commas between them.",
            excerpt((*this)[column]));
  }
  return *number;
}

double Row::real(std::size_t column) const
{
  const auto number = (*this)[column].empty() ? 0 : parse_number(entries[column], Notation::Deck);
  if (!number) {
    fail_at(place, "{} is no number. Give plain numbers, with commas between them.", excerpt(entries[column]));
  }
  return *number;
}

std::optional<Keyword> Text::next_keyword()
{
  while (next_row()) {
  }
  return std::exchange(keyword_, std::nullopt);
}

bool Text::next_row()
{
  while (!keyword_ && lines.next_line()) {
    const std::string_view line = trim(lines->line());
    if (!line.starts_with('*')) {
      row.read(*lines);
      if (row.entries.empty()) {
        continue;
      }
      return true;
    }
    if (line.starts_with("**")) {
      continue;
    }
    Keyword keyword = read_keyword(line);
    has_steps_ = has_steps_ || keyword.name == "step";
    const bool has_input = keyword.name == "node" || keyword.name == "element" || keyword.name == "nodalthickness";
    if (!has_steps_ && (keyword.name == "include" || (has_input && keyword.has("input")))) {
      lines.include(keyword.required("input"));
    }
    if (keyword.name != "include") {
      keyword_ = std::move(keyword);
    }
  }
  return false;
}

/// A comma at the end continues the line, if what follows is a parameter.
Keyword Text::read_keyword(std::string_view line)
{
  Keyword keyword{*lines};
  std::string text(line.substr(1));
  for (Cursor ahead = *lines; text.ends_with(',') && ahead.next_line(); *lines = ahead) {
    const std::string_view more = trim(ahead.line());
    if (more.starts_with('*') || (more.find('=') == more.npos && lower_case(more) != "generate")) {
      break;
    }
    text += more;
  }
  std::vector<std::string_view> entries;
  split(text, entries);
  for (const std::string_view entry : entries) {
    const std::size_t sign = std::min(entry.find('='), entry.size());
    std::string key = lower_case(without(entry.substr(0, sign), " \t"));
    if (keyword.name.empty()) {
      keyword.name = std::move(key);
    } else {
      keyword.parameters[key] = without(trim(entry.substr(std::min(sign + 1, entry.size()))), "\"");
    }
  }
  return keyword;
}

} // namespace rbfmap::io::abaqus
