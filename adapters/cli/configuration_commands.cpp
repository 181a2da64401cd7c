#include "cli/commands.hpp"
#include "files/file_error.hpp"
#include "precice/case/configuration.hpp"
#include "study/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace rbfmap::cli
{
namespace
{

using study::printable; // a line break in a name from the file would end a comment

/// The YAML of all mappings. What it loses of them is also printed as warnings.
std::string to_yaml(const coupling::Configuration &configuration)
{
  std::string yaml = "mappings:\n";
  for (const auto &[participant, element, name, imported] : configuration.mappings()) {
    yaml += fmt::format("  # Line {}: the {} mapping of {}\n", element->line,
                        printable(element->attribute("direction").value_or("data")),
                        printable(participant->attribute("name").value_or("a participant")));
    for (const std::string &loss : imported.losses) {
      yaml += fmt::format("  # {}\n", printable(loss));
      fmt::print(stderr, "rbfmap: warning: {}: {}\n", configuration.place_of(*element), printable(loss));
    }
    yaml += name.empty() ? "" : fmt::format("  {}:\n", name);
    for (const auto &[key, value] : imported.settings) {
      // Other readers of YAML take these two words for booleans.
      yaml += fmt::format("    {0}: {2}{1}{2}\n", key, value, value == "on" || value == "off" ? "'" : "");
    }
  }
  if (std::ranges::all_of(configuration.mappings(), [](const auto &mapping) { return mapping.name.empty(); })) {
    configuration.refuse(
        configuration.root(),
        "no participant has a mapping that rbfmap can take over. Write the YAML by hand, or use none.");
  }
  return yaml;
}

} // namespace

void run_check(const std::string &config)
{
  for (const auto &[name, options] : read_configuration(config)) {
    fmt::print("{}: {}valid ({}, {})\n", config, name.empty() ? "" : fmt::format("mapping \"{}\" is ", name),
               to_string(options.method), to_string(options.constraint));
  }
}

void run_import(const std::string &precice_config)
{
  if (!(std::cout << to_yaml(coupling::Configuration(precice_config)) << std::flush)) {
    throw io::FileError("cannot write to standard output. Check the free space where it leads.");
  }
}

} // namespace rbfmap::cli
