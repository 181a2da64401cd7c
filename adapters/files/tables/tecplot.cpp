#include "files/tables/formats.hpp"

#include "files/cursor.hpp"
#include "files/tables/table.hpp"
#include "files/text.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace rbfmap::io
{
namespace
{

/// Words, numbers, `=`, texts in quotes and lists in parentheses. Commas count as spaces.
class Tokens
{
public:
  explicit Tokens(const Cursor &lines) : line_(lines) { advance(); }

  [[nodiscard]] std::string_view peek() const { return token_; } ///< empty at the end
  [[nodiscard]] const Cursor &line() const { return line_; }
  [[nodiscard]] bool starts_line() const { return starts_line_; }

  std::string_view take()
  {
    const std::string_view token = token_;
    advance();
    return token;
  }

  bool skip(std::string_view word)
  {
    const bool found = token_.size() == word.size() && lower_case(token_) == word;
    if (found) {
      advance();
    }
    return found;
  }

  [[nodiscard]] bool is_key() const
  {
    Tokens ahead = *this;
    ahead.advance();
    return ahead.peek() == "=";
  }

private:
  void advance()
  {
    starts_line_ = false;
    token_ = {};
    for (;; starts_line_ = true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t,"), rest_.size()));
      if (!rest_.empty() && rest_[0] != '#') {
        break;
      }
      if (!line_.next_line()) {
        return;
      }
      rest_ = line_.line();
    }
    std::size_t size = 1;
    if (rest_[0] == '"' || rest_[0] == '(') {
      size = std::min(rest_.find(rest_[0] == '"' ? '"' : ')', 1), rest_.size() - 1) + 1;
    } else if (rest_[0] != '=') {
      size = std::ranges::find_if(rest_, [](char c) { return c == ' ' || c == '\t' || c == ',' || c == '='; }) -
             rest_.begin();
    }
    token_ = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  Cursor line_;
  std::string_view rest_;
  std::string_view token_;
  bool starts_line_ = false;
};

/// The `KEY = value` pairs of a zone, in lower case.
struct Zone {
  Cursor line;
  std::map<std::string, std::string> settings;

  /// Most keys have an older spelling.
  [[nodiscard]] std::string get(const std::string &key, const std::string &older = "") const
  {
    const auto found = settings.find(settings.contains(key) ? key : older);
    return found == settings.end() ? "" : found->second;
  }

  /// 0 if it is not given.
  [[nodiscard]] std::size_t count(const std::string &key, const std::string &older = "") const
  {
    const std::string text = get(key, older);
    const auto number = parse_number<std::int32_t>(text);
    if (!text.empty() && number.value_or(0) < 1) {
      fail_at(line, "{} is not a count from 1 to 2147483647. Correct the ZONE line.", excerpt(text));
    }
    return number.value_or(0);
  }
};

class TecplotReader
{
public:
  explicit TecplotReader(const Cursor &lines) : tokens_(lines) {}

  MeshData read()
  {
    while (!tokens_.peek().empty()) {
      const Cursor line = tokens_.line();
      if (columns_.empty() && tokens_.skip("variables")) {
        read_names(line);
      } else if (!columns_.empty() &&
                 (tokens_.skip("zone") || (!time_ && parse_number(tokens_.peek(), Notation::Table)))) {
        read_zone({line, read_settings()});
      } else if (tokens_.skip("datasetauxdata") || tokens_.is_key()) {
        read_setting();
      } else {
        fail_at(line,
                "{} is not expected here. A Tecplot file needs VARIABLES, then zones with as many numbers as they "
                "announce, and no other records.",
                excerpt(tokens_.peek()));
      }
    }
    if (!time_) {
      fail_at(tokens_.line(), "the Tecplot file has no data. Give it VARIABLES and a ZONE.");
    }
    std::vector<Field> fields;
    fields.reserve(columns_.size());
    for (std::vector<double> &column : columns_) {
      fields.push_back({"", 1, NumberType::Float64, std::move(column)});
    }
    MeshData mesh = assemble(layout_, std::move(fields));
    mesh.has_types = false;
    return mesh;
  }

private:
  void read_names(const Cursor &line)
  {
    tokens_.skip("=");
    std::vector<std::string> names;
    while (!tokens_.peek().empty() && (!tokens_.starts_line() || tokens_.peek().starts_with('"') || names.empty())) {
      if (names.size() == most_columns) {
        fail_at(line, "there are more than {} variables, which is the limit. Export fewer.", most_columns);
      }
      const std::string_view name = tokens_.take();
      const bool quoted = name.size() > 1 && name.starts_with('"') && name.ends_with('"');
      names.emplace_back(trim(quoted ? name.substr(1, name.size() - 2) : name));
    }
    layout_ = lay_out(names, line);
    columns_.resize(names.size());
  }

  std::pair<std::string, std::string> read_setting()
  {
    std::string key = lower_case(tokens_.take());
    tokens_.skip("=");
    return {std::move(key), lower_case(tokens_.take())};
  }

  std::map<std::string, std::string> read_settings()
  {
    std::map<std::string, std::string> settings;
    while (tokens_.skip("auxdata") || tokens_.is_key()) {
      settings.insert(read_setting());
    }
    return settings;
  }

  void check(const Zone &zone)
  {
    for (const char *key : {"varsharelist", "passivevarlist", "d", "faces", "faceneighborconnections"}) {
      if (zone.settings.contains(key)) {
        fail_at(zone.line,
                "the zone's {} is not supported. Export each zone with all of its own values, and without faces.",
                excerpt(key));
      }
    }
    if (zone.get("varlocation").find("cellcentered") != std::string::npos) {
      fail_at(zone.line, "the zone has CELLCENTERED variables. Export them at the nodes.");
    }
    const std::string time = zone.get("solutiontime");
    if (std::exchange(time_, time).value_or(time) != time) {
      fail_at(zone.line, "the zones have different values of SOLUTIONTIME. Export one time.");
    }
  }

  void read_zone(const Zone &zone)
  {
    check(zone);
    const std::size_t elements = zone.count("elements", "e");
    std::size_t points = zone.count("nodes", "n");
    if (points == 0) {
      points = zone.count("i");
      for (const char *key : {"j", "k"}) {
        points *= std::max<std::size_t>(zone.count(key), 1);
        if (!std::in_range<std::int32_t>(points)) {
          fail_at(zone.line, "the zone has more than 2147483647 points, which is the limit. Export a part of it.");
        }
      }
    }
    const std::string packing = zone.get("datapacking", "f");
    if (packing.ends_with("block") && points > 0) {
      for (std::vector<double> &column : columns_) {
        for (std::size_t point = 0; point < points; ++point) {
          column.push_back(read_number());
        }
      }
    } else {
      read_rows(zone, points, packing.ends_with("point"));
    }
    if (!zone.settings.contains("connectivitysharezone")) {
      skip_elements(zone, elements);
    }
  }

  /// Without a count the rows go on to the next record.
  void read_rows(const Zone &zone, std::size_t points, bool is_stated)
  {
    if (points == 0 && (zone.count("elements", "e") > 0 || zone.get("datapacking", "f").ends_with("block"))) {
      fail_at(zone.line, "the zone does not count its points. Add NODES or I.");
    }
    for (std::size_t point = 0; points > 0 ? point < points : parse_number(tokens_.peek(), Notation::Table).has_value();
         ++point) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        // A zone that states both may wrap its rows. In any other, only the lines show where a row ends.
        if ((!is_stated || points == 0) && !tokens_.peek().empty() && tokens_.starts_line() != (i == 0)) {
          fail_at(tokens_.line(),
                  "the rows do not have {} numbers each. Correct them, or give the zone its count of points and "
                  "DATAPACKING=POINT or BLOCK.",
                  columns_.size());
        }
        columns_[i].push_back(read_number());
      }
    }
    if (!tokens_.peek().empty() && !tokens_.starts_line()) {
      fail_at(tokens_.line(), "the zone's points end within this line. Check its counts against its numbers.");
    }
    if (!is_stated && !std::exchange(has_warned_, true)) {
      layout_.warnings.emplace_back("no DATAPACKING is given, so each line is taken as one point.");
    }
  }

  double read_number()
  {
    const auto number = parse_number(tokens_.peek(), Notation::Table);
    if (!number) {
      tokens_.line().fail_expecting("a number", tokens_.peek());
    }
    tokens_.take();
    return *number;
  }

  /// Their count shows whether the points ended where the zone said.
  void skip_elements(const Zone &zone, std::size_t elements)
  {
    static const std::map<std::string, std::size_t> corners{
        {"lineseg", 2}, {"triangle", 3}, {"quadrilateral", 4}, {"tetrahedron", 4}, {"brick", 8}};
    if (elements == 0) {
      return;
    }
    const std::string type = zone.get("zonetype", "et");
    const auto found = corners.find(type.substr(type.starts_with("fe") ? 2 : 0));
    if (found == corners.end()) {
      fail_at(zone.line,
              "the ZONETYPE {} is not supported. Export lines, triangles, quadrilaterals, tetrahedra or bricks.",
              excerpt(type));
    }
    for (std::size_t i = 0; i < elements * found->second; ++i) {
      read_number();
    }
  }

  Tokens tokens_;
  TableLayout layout_;
  std::vector<std::vector<double>> columns_;
  std::optional<std::string> time_; ///< set by the first zone
  bool has_warned_ = false;
};

} // namespace

bool is_tecplot(std::string_view text)
{
  Tokens tokens({text, ""});
  while (tokens.is_key()) {
    if (tokens.skip("variables")) {
      return true;
    }
    for (int part = 0; part < 3; ++part) { // such as TITLE = "wing"
      tokens.take();
    }
  }
  return false;
}

MeshData read_tecplot(std::string_view text, const std::string &file_name)
{
  return TecplotReader({text, file_name}).read();
}

} // namespace rbfmap::io
