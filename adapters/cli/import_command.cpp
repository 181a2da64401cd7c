#include "cli/commands.hpp"
#include "files/file_error.hpp"
#include "precice/case/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace rbfmap::cli
{
namespace
{

/// Keeps text from the file from ending a comment.
std::string one_line(std::string text)
{
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return text;
}

/// Prints the losses as it goes.
std::string to_yaml(const coupling::Configuration &configuration)
{
  std::string yaml = "mappings:\n";
  for (const auto &[participant, element, name, imported] : configuration.mappings()) {
    yaml += fmt::format("  # Line {}: the {} mapping of {}\n", element->line,
                        one_line(std::string(element->attribute("direction").value_or("data"))),
                        one_line(std::string(participant->attribute("name").value_or("a participant"))));
    for (const std::string &loss : imported.losses) {
      yaml += fmt::format("  # {}\n", one_line(loss));
      fmt::print(stderr, "rbfmap: warning: {}: {}\n", configuration.place_of(*element), one_line(loss));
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

void run_import(const std::string &precice_config)
{
  if (!(std::cout << to_yaml(coupling::Configuration(precice_config)) << std::flush)) {
    throw io::FileError("cannot write to standard output. Check the free space where it leads.");
  }
}

} // namespace rbfmap::cli
