#include "io/csv.hpp"
#include "io/file_error.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace rbfmap::io
{
namespace
{

/// Cuts the text into rows of unquoted entries.
class RowReader
{
public:
  RowReader(std::string_view text, std::string file_name) : rest_(text), file_name_(std::move(file_name)) {}

  /// Moves to the next row that has any content. Spreadsheets save an empty row as bare commas.
  bool next()
  {
    while (!rest_.empty()) {
      line_ = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
      ++line_number_;
      if (line_.find_first_not_of(", \t") != std::string_view::npos) {
        split();
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::string_view line() const { return line_; }

  /// Without their outer quotes; a quote inside is still doubled.
  [[nodiscard]] const std::vector<std::string_view> &entries() const { return entries_; }

  [[noreturn]] void fail(const std::string &message) const
  {
    throw FileError(fmt::format("{}:{}: {}", file_name_, std::max<std::size_t>(line_number_, 1), message));
  }

private:
  void split()
  {
    entries_.clear();
    bool quoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= line_.size(); ++i) {
      if (i == line_.size() || (line_[i] == ',' && !quoted)) {
        std::string_view entry = trim(line_.substr(start, i - start));
        if (entry.size() >= 2 && entry.front() == '"' && entry.back() == '"') {
          entry = entry.substr(1, entry.size() - 2);
        }
        entries_.push_back(entry);
        start = i + 1;
      } else if (line_[i] == '"') {
        quoted = !quoted;
      }
    }
    if (quoted) {
      fail("a quote is not closed on its line. Close it, and double any quote within a name.");
    }
  }

  std::string_view rest_;
  std::string file_name_;
  std::string_view line_;
  std::size_t line_number_ = 0;
  std::vector<std::string_view> entries_;
};

struct Column {
  std::string name;
  std::vector<double> reals{};
  std::vector<std::int64_t> integers{}; ///< the same numbers, up to the first that is not written as an integer
  bool used = false;

  [[nodiscard]] bool is_integer() const { return !reals.empty() && integers.size() == reals.size(); }
};

/// The columns in the file's order, and by `key_of` their name.
struct Table {
  std::vector<Column> columns;
  std::map<std::string, std::size_t> index;

  Column *find(const std::string &key)
  {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : &columns[found->second];
  }
};

/// Axes may have either case, alone or as a suffix. The case of the rest matters: `p` and `P` are two fields.
std::string key_of(std::string name)
{
  if (name.back() >= 'X' && name.back() <= 'Z' && (name.size() == 1 || name[name.size() - 2] == '_')) {
    name.back() = static_cast<char>(name.back() - 'X' + 'x');
  }
  return name;
}

std::string column_name(std::string_view entry, bool first)
{
  if (first && entry.starts_with('#')) { // as numpy.savetxt writes its header
    entry = trim(entry.substr(1));
  }
  std::string name(entry);
  for (auto at = name.find("\"\""); at != std::string::npos; at = name.find("\"\"", at + 1)) {
    name.erase(at, 1);
  }
  return name;
}

/// Whether a name such as `z (m)` or `"z "` is meant as z. Taking it for a field would silently flatten the mesh.
bool resembles_z(const std::string &name)
{
  const std::string lower = lower_case(trim(name));
  const auto is_name_character = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  return lower.starts_with('z') && (lower.size() == 1 || !is_name_character(lower[1]));
}

Table read_header(RowReader &rows)
{
  if (!rows.next()) {
    rows.fail("the file is empty. Start it with a header such as x,y,z.");
  }
  Table table;
  std::string fault;
  for (const std::string_view entry : rows.entries()) {
    const std::string name = column_name(entry, table.columns.empty());
    if (name.empty()) {
      fault = fmt::format("column {} has no name. Name it or remove it.", table.columns.size() + 1);
    } else if (!table.index.emplace(key_of(name), table.columns.size()).second) {
      fault = fmt::format("there are two columns {}. Rename or remove one.", excerpt(name));
    }
    table.columns.push_back({name});
  }
  if (table.find("x") == nullptr || table.find("y") == nullptr) {
    rows.fail(fmt::format("the header {} lacks the column x or y. Start the file with x,y[,z] and the names of the "
                          "fields, separated by commas.",
                          excerpt(rows.line())));
  }
  if (!fault.empty()) {
    rows.fail(fault);
  }
  for (const Column &column : table.columns) {
    if (table.find("z") == nullptr && resembles_z(column.name)) {
      rows.fail(fmt::format("the column {} may be a coordinate or a field. Call it z if it is the coordinate, or else "
                            "add a column z.",
                            excerpt(column.name)));
    }
  }
  return table;
}

void read_row(const RowReader &rows, std::vector<Column> &columns)
{
  if (rows.entries().size() != columns.size()) {
    rows.fail(fmt::format("the row has {} entries, but the header has {}. Give one number per column, with a decimal "
                          "point and not a decimal comma.",
                          rows.entries().size(), columns.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column &column = columns[i];
    const std::string_view entry = trim(rows.entries()[i]);
    const auto real = parse_number<double>(entry);
    if (!real) {
      rows.fail(fmt::format("{} in column {} is not a number. Write it as in -1.5e3, or remove the column.",
                            excerpt(entry), excerpt(column.name)));
    }
    if (column.integers.size() == column.reals.size()) {
      const auto integer = parse_number<std::int64_t>(entry);
      if (integer && (*integer < 0) == std::signbit(*real)) { // -0 is no integer
        column.integers.push_back(*integer);
      }
    }
    column.reals.push_back(*real);
  }
}

/// The field that a column belongs to: its name and all its columns.
std::pair<std::string, std::vector<Column *>> group_of(Column &column, Table &table)
{
  const std::size_t underscore = column.name.rfind('_');
  const std::string base = column.name.substr(0, underscore);
  if (underscore != std::string::npos && !base.empty() && table.find(key_of(base)) == nullptr) {
    std::vector<Column *> parts;
    while (parts.size() < 3 && table.find(base + '_' + "xyz"[parts.size()]) != nullptr) {
      parts.push_back(table.find(base + '_' + "xyz"[parts.size()]));
    }
    if (parts.size() < 2) {
      parts.clear();
      while (Column *part = table.find(fmt::format("{}_{}", base, parts.size()))) {
        parts.push_back(part);
      }
      if (parts.size() < 4) {
        parts.clear();
      }
    }
    if (std::find(parts.begin(), parts.end(), &column) != parts.end()) {
      return {base, parts};
    }
  }
  return {column.name, {&column}};
}

template <typename Number>
std::vector<Number> interleave(const std::vector<Column *> &parts, std::vector<Number> Column::*numbers,
                               std::size_t stride)
{
  std::vector<Number> result(parts.front()->reals.size() * stride);
  for (std::size_t component = 0; component < parts.size(); ++component) {
    const std::vector<Number> &part = parts[component]->*numbers;
    for (std::size_t row = 0; row < part.size(); ++row) {
      result[row * stride + component] = part[row];
    }
    parts[component]->used = true;
  }
  return result;
}

Field make_field(const std::string &name, const std::vector<Column *> &parts)
{
  if (std::all_of(parts.begin(), parts.end(), [](const Column *part) { return part->is_integer(); })) {
    return {name, parts.size(), NumberType::Int64, interleave(parts, &Column::integers, parts.size())};
  }
  return {name, parts.size(), NumberType::Float64, interleave(parts, &Column::reals, parts.size())};
}

} // namespace

MeshData read_csv(std::string bytes, const std::string &file_name)
{
  const std::string text = normalize_text(std::move(bytes), file_name);
  RowReader rows(text, file_name);
  Table table = read_header(rows);
  while (rows.next()) {
    read_row(rows, table.columns);
  }

  MeshData mesh;
  std::vector<Column *> axes{table.find("x"), table.find("y")};
  mesh.has_z = table.find("z") != nullptr;
  if (mesh.has_z) {
    axes.push_back(table.find("z"));
  }
  mesh.points = interleave(axes, &Column::reals, 3);
  for (Column &column : table.columns) {
    if (!column.used) {
      const auto [name, parts] = group_of(column, table);
      mesh.point_fields.push_back(make_field(name, parts));
    }
  }
  return mesh;
}

} // namespace rbfmap::io
