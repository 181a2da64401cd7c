// A configuration: one mapping as a flat map, or several by name.

#include "base/failure.hpp"
#include "options/rules.hpp"
#include "text/spelling.hpp"
#include "text/yaml.hpp"

#include <algorithm>
#include <filesystem>

namespace rbfmap
{
namespace
{

using Kind = YamlValue::Kind;

/// The key that tells a host which librbfmap.so to open; see <rbfmap/plugin.h>.
bool is_library(const YamlValue &entry)
{
  if (entry.key != "library" && normalised(entry.key) == "library") {
    entry.refuse("Hosts look for this key in lower case only. Write \"library\".");
  }
  if (entry.key == "library" && entry.text.empty()) {
    entry.refuse("library takes the path of librbfmap.so.");
  }
  return entry.key == "library";
}

/// Relative paths start at `folder`.
Options read_options(const YamlValue &map, const std::vector<YamlValue> &entries, const std::filesystem::path &folder)
{
  Options options;
  for (const YamlValue &entry : entries) {
    if (entry.kind == Kind::Map) {
      entry.refuse(fmt::format(
          R"("{}" holds a map, but an option takes one value. Named mappings go under "mappings:".)", entry.key));
    }
    try {
      options.set(entry.key, entry.spelling());
    } catch (const Error &error) {
      entry.refuse(error.what());
    }
  }
  if (const auto violation = find_violation(options)) {
    const auto culprit =
        std::ranges::find(entries, violation->key, [](const YamlValue &entry) { return normalised(entry.key); });
    (culprit != entries.end() ? *culprit : map).refuse(violation->message);
  }
  if (!options.basis_library.empty()) {
    options.basis_library = folder / options.basis_library;
  }
  return options;
}

std::vector<NamedOptions> read_mappings(const YamlValue &root, const std::filesystem::path &folder)
{
  std::vector<YamlValue> top = root.entries(true);
  std::erase_if(top, is_library);
  const auto named = std::ranges::find(top, "mappings", [](const YamlValue &entry) { return normalised(entry.key); });
  if (named == top.end()) {
    return {{"", read_options(root, top, folder)}};
  }
  if (top.size() > 1) {
    named->refuse("Options stand beside \"mappings\". Move them into the mappings that they are for.");
  }
  std::vector<NamedOptions> result;
  for (const YamlValue &mapping : named->entries(false)) {
    result.push_back({mapping.key, read_options(mapping, mapping.entries(true), folder)});
  }
  if (result.empty()) {
    named->refuse(R"("mappings" is empty. Add a name under it, such as "displacement: {}".)");
  }
  return result;
}

Options pick(const std::vector<NamedOptions> &mappings, const std::string &name, std::string_view origin)
{
  std::vector<std::string_view> names;
  for (const NamedOptions &mapping : mappings) {
    if (mapping.name == name || (name.empty() && mappings.size() == 1)) {
      return mapping.options;
    }
    names.push_back(mapping.name);
  }
  if (names[0].empty()) {
    fail(ErrorCode::InvalidOption, "{} has one mapping without a name, so there is no \"{}\". Ask for no name.", origin,
         name);
  }
  fail(ErrorCode::InvalidOption, "{} has {}. {}", origin,
       name.empty() ? "several mappings, so one must be named" : fmt::format("no mapping \"{}\"", name),
       suggest(name, names));
}

} // namespace

std::vector<NamedOptions> read_configuration(const std::string &path)
{
  const YamlValue root = read_yaml(path);
  return read_mappings(root, std::filesystem::absolute(path).parent_path());
}

Options Options::from_file(const std::string &path, const std::string &name)
{
  return pick(read_configuration(path), name, path);
}

Options Options::from_yaml(const std::string &text, const std::string &name)
{
  const std::string origin = "<YAML text>";
  return pick(read_mappings(parse_yaml(text, origin), {}), name, origin);
}

} // namespace rbfmap
