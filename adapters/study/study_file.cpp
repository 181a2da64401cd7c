#include "study/study_file.hpp"

#include "files/text.hpp"
#include "study/meshes.hpp"
#include "study/workloads.hpp"
#include "text/spelling.hpp"
#include "text/yaml.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace rbfmap::study
{
namespace
{

using Kind = YamlValue::Kind;
using Words = std::vector<std::string_view>;

constexpr std::size_t longest_text = 4096;
constexpr std::size_t most_runs = 10'000;
constexpr std::size_t most_vertices = 50'000'000;

/// Sums a function of two coordinates over (x, y) and (y, z).
template <double (*term)(double, double)>
double chained(workloads::Position p)
{
  return term(p[0], p[1]) + term(p[1], p[2]);
}

double eggholder(double a, double b)
{
  return -a * std::sin(std::sqrt(std::abs(a - b - 47))) - (b + 47) * std::sin(std::sqrt(std::abs(a / 2 + b + 47)));
}

double rosenbrock(double a, double b)
{
  return 100 * (b - a * a) * (b - a * a) + (a - 1) * (a - 1);
}

std::size_t read_choice(const YamlValue &node, std::string_view given, std::string_view what, const Words &choices)
{
  const auto found = std::ranges::find(choices, normalised(given));
  if (found == choices.end()) {
    node.refuse(fmt::format("{} is no {}. {}", io::excerpt(given), what, suggest(given, choices)));
  }
  return found - choices.begin();
}

std::map<std::string_view, std::optional<YamlValue>> read_keys(const YamlValue &map, const Words &known)
{
  std::map<std::string_view, std::optional<YamlValue>> result;
  for (const YamlValue &entry : map.entries(true)) {
    result[known[read_choice(entry, entry.key, "key here", known)]] = entry;
  }
  return result;
}

/// One value may stand for a list of one.
std::vector<YamlValue> read_list(const YamlValue &node)
{
  std::vector<YamlValue> result = node.kind == Kind::List ? node.items() : std::vector{node};
  if (node.kind == Kind::Null || result.empty()) {
    node.refuse(fmt::format("{} is empty. Give it a value or a list of values.", io::excerpt(node.key)));
  }
  return result;
}

const std::string &read_text(const YamlValue &node)
{
  if (node.text.empty() || node.text.size() > longest_text) {
    node.refuse(fmt::format("{} takes a word or a number here, of at most {} characters.", io::excerpt(node.key),
                            longest_text));
  }
  return node.text;
}

bool read_truth(const YamlValue &node)
{
  const Words pairs{"true", "false", "yes", "no", "on", "off", "y", "n", "1", "0"};
  return read_choice(node, read_text(node), "truth value", pairs) % 2 == 0;
}

std::size_t read_count(const YamlValue &node, std::size_t least, std::size_t most)
{
  const double value = io::parse_number<double>(read_text(node)).value_or(-1);
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)) || value != std::floor(value)) {
    node.refuse(fmt::format("{} is no value of {}. Write a whole number from {} to the limit of {}.",
                            io::excerpt(node.text), node.key, least, most));
  }
  return static_cast<std::size_t>(value);
}

std::string read_path(const YamlValue &node)
{
  const std::filesystem::path path = std::filesystem::path(*node.origin).parent_path() / read_text(node);
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    node.refuse(fmt::format("There is no file {}. A relative path starts at the study file's folder.", path.string()));
  }
  return path;
}

template <class Named>
void add_named(std::vector<Named> &list, Named item, const YamlValue &node)
{
  if (std::any_of(list.begin(), list.end(), [&](const Named &other) { return other.name == item.name; })) {
    node.refuse(fmt::format("{} occurs twice. Keep one, or give each its own \"name\".", io::excerpt(item.name)));
  }
  list.push_back(std::move(item));
}

MeshSeries read_meshes(const YamlValue &node)
{
  auto keys = read_keys(node, {"name", "generate", "vertices", "source", "target"});
  const bool generated = keys["generate"] && keys["vertices"] && !keys["source"] && !keys["target"];
  if (!generated && !(keys["source"] && keys["target"] && !keys["generate"] && !keys["vertices"])) {
    node.refuse(R"(Meshes need either "generate" and "vertices", or "source" and "target".)");
  }
  MeshSeries series;
  if (generated) {
    const Words names = generator_names();
    series.name = names[read_choice(*keys["generate"], read_text(*keys["generate"]), "generated mesh", names)];
    for (const YamlValue &size : read_list(*keys["vertices"])) {
      series.levels.push_back({.generator = series.name, .vertices = read_count(size, 4, most_vertices)});
    }
  } else {
    const std::vector<YamlValue> sources = read_list(*keys["source"]);
    const std::vector<YamlValue> targets = read_list(*keys["target"]);
    if (sources.size() != targets.size() && sources.size() > 1 && targets.size() > 1) {
      keys["target"]->refuse(fmt::format("There are {} sources and {} targets. Give as many of each, or one of either.",
                                         sources.size(), targets.size()));
    }
    for (std::size_t i = 0; i < std::max(sources.size(), targets.size()); ++i) {
      series.levels.push_back(
          {.source = read_path(sources[i % sources.size()]), .target = read_path(targets[i % targets.size()])});
    }
    series.name = fmt::format("{} to {}", std::filesystem::path(sources[0].text).stem().string(),
                              std::filesystem::path(targets[0].text).stem().string());
  }
  series.name = keys["name"] ? read_text(*keys["name"]) : series.name;
  return series;
}

TestFunction read_function(const YamlValue &node)
{
  if (node.kind == Kind::Scalar) {
    const Words names{"franke", "eggholder", "rosenbrock", "linear"};
    constexpr std::array functions{workloads::franke, chained<eggholder>, chained<rosenbrock>, workloads::linear};
    const std::size_t i = read_choice(node, node.text, "test function (write your own as {formula: ...})", names);
    return {.name = std::string(names[i]), .definition = std::string(names[i]), .evaluate = functions[i]};
  }
  auto keys = read_keys(node, {"name", "formula", "field", "on-cells"});
  if (!keys["formula"] == !keys["field"]) {
    node.refuse(R"(A function needs either "formula" or "field".)");
  }
  const YamlValue &value = keys["field"] ? *keys["field"] : *keys["formula"];
  TestFunction function{.name = read_text(keys["name"] ? *keys["name"] : value),
                        .definition = fmt::format("{}: {}", normalised(value.key), read_text(value))};
  function.on_cells = keys["on-cells"] && read_truth(*keys["on-cells"]);
  function.definition += function.on_cells ? " on cells" : "";
  if (keys["field"]) {
    function.field = value.text;
    return function;
  }
  try {
    function.evaluate = parse_formula(value.text);
  } catch (const Error &error) {
    value.refuse(error.what());
  }
  return function;
}

std::vector<Setting> read_values(const YamlValue &option)
{
  std::vector<YamlValue> values = read_list(option);
  if (normalised(option.key) == "bounds") { // a range is one value, though it is a list
    const auto is_choice = [](const YamlValue &value) {
      return value.kind == Kind::List ||
             std::ranges::count(std::array{"auto", "none", "local"}, normalised(value.text)) > 0;
    };
    values = std::ranges::any_of(values, is_choice) ? values : std::vector{option};
    for (YamlValue &value : values) {
      value.text = value.spelling();
    }
  }
  std::vector<Setting> settings;
  std::map<std::string, int> seen;
  for (const YamlValue &value : values) {
    try {
      Options().set(option.key, read_text(value));
    } catch (const Error &error) {
      value.refuse(error.what());
    }
    const std::string key = normalised(option.key);
    settings.push_back({key, key == "basis-library" ? read_path(value) : normalised(value.text), values.size() > 1});
    if (seen[settings.back().value]++ > 0) {
      value.refuse(fmt::format("{} occurs twice in {}. Keep one.", io::excerpt(value.text), key));
    }
  }
  return settings;
}

void read_mapping(const YamlValue &node, Study &study)
{
  if (node.kind == Kind::Scalar || node.kind == Kind::List) {
    node.refuse(fmt::format(R"(Options go under a name, as in "mappings: {{mine: {{{}: ...}}}}".)", node.key));
  }
  std::vector<std::vector<Setting>> options;
  std::size_t combinations = 1;
  for (const YamlValue &option : node.entries(true)) {
    options.push_back(read_values(option));
    combinations = std::min(combinations * options.back().size(), most_runs + 1);
  }
  if ((study.variants.size() + combinations) * study.runs_per_variant() > most_runs) {
    node.refuse(fmt::format("The study has more than {} runs, the limit. Shorten its lists, or split it.", most_runs));
  }
  for (std::size_t index = 0; index < combinations; ++index) {
    Variant variant{.mapping = node.key, .origin = node.place()};
    std::size_t stride = combinations;
    for (const std::vector<Setting> &values : options) {
      stride /= values.size();
      variant.settings.push_back(values[index / stride % values.size()]);
    }
    study.variants.push_back(std::move(variant));
  }
}

} // namespace

std::size_t Study::runs_per_variant() const
{
  std::size_t levels = 0;
  for (const MeshSeries &series : meshes) {
    levels += series.levels.size();
  }
  return levels * functions.size();
}

Study read_study(const std::string &path)
{
  const YamlValue root = read_yaml(path);
  auto keys =
      read_keys(root, {"title", "meshes", "functions", "mappings", "cross-validate", "error-fields", "repeats"});
  if (!keys["meshes"]) {
    root.refuse("The study has no meshes. Add \"meshes: {generate: sphere, vertices: [1000, 4000]}\".");
  }
  Study study;
  study.title = keys["title"] ? read_text(*keys["title"]) : std::filesystem::path(path).stem().string();
  study.cross_validate = !keys["cross-validate"] || read_truth(*keys["cross-validate"]);
  study.error_fields = !keys["error-fields"] || read_truth(*keys["error-fields"]);
  study.repeats = keys["repeats"] ? static_cast<int>(read_count(*keys["repeats"], 1, 100)) : 1;
  for (const YamlValue &node : read_list(*keys["meshes"])) {
    add_named(study.meshes, read_meshes(node), node);
  }
  for (const YamlValue &node :
       read_list(keys["functions"] ? *keys["functions"] : YamlValue{Kind::Scalar, 1, "", "franke", root.origin})) {
    add_named(study.functions, read_function(node), node);
  }
  if (!keys["mappings"]) {
    read_mapping({.key = "default", .origin = root.origin}, study);
  } else {
    for (const YamlValue &node : keys["mappings"]->entries(false)) {
      read_mapping(node, study);
    }
    if (study.variants.empty()) {
      keys["mappings"]->refuse("\"mappings\" is empty. Add a name under it, such as \"default: {}\".");
    }
  }
  return study;
}

} // namespace rbfmap::study
