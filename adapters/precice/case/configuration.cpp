#include "precice/case/configuration.hpp"

#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/text.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace rbfmap::coupling
{

Configuration::Configuration(std::string path)
    : path_(std::move(path)), root_(io::parse_xml(io::read_file(path_), path_))
{
  if (root_.name != "precice-configuration") {
    refuse(root_, fmt::format("the root is <{}>, not <precice-configuration>. Check the path.", root_.name));
  }
  if (const io::XmlElement *old = root_.child("solver-interface")) {
    refuse(*old, "<solver-interface> belongs to preCICE 2 or earlier. Port the file to preCICE 3 first.");
  }
  std::set<std::string> names;
  for (const io::XmlElement *participant : children_of(root_, "participant")) {
    for (const io::XmlElement *element : children_of(*participant, "mapping:")) {
      ConfiguredMapping &mapping = mappings_.emplace_back(ConfiguredMapping{participant, element, {}, {}});
      const std::string from = value_of(*element, "from");
      const std::string to = value_of(*element, "to");
      const io::XmlElement *mesh = find_child(root_, "mesh", {{"name", from}});
      mesh = mesh != nullptr ? mesh : find_child(root_, "mesh", {{"name", to}});
      try {
        mapping.imported = import_mapping(*element, mesh != nullptr ? mesh->attribute("dimensions") : std::nullopt);
      } catch (const Error &error) {
        refuse(*element, error.what());
      }
      // A just-in-time mapping lacks one mesh.
      const std::string stem =
          (from.empty() ? "points" : plain_name(from)) + "-to-" + (to.empty() ? "points" : plain_name(to));
      mapping.name = mapping.imported.settings.empty() ? "" : stem;
      for (int count = 2; !mapping.name.empty() && !names.insert(mapping.name).second; ++count) {
        mapping.name = fmt::format("{}-{}", stem, count);
      }
    }
  }
}

std::string Configuration::place_of(const io::XmlElement &element) const
{
  return fmt::format("{}:{}", path_, element.line);
}

void Configuration::refuse(const io::XmlElement &element, std::string_view message) const
{
  throw io::FileError(fmt::format("{}: {}", place_of(element), message));
}

std::string value_of(const io::XmlElement &element, std::string_view key)
{
  return std::string(element.attribute(key).value_or(""));
}

bool is_on(const io::XmlElement &element, std::string_view key)
{
  const std::string value = io::lower_case(value_of(element, key));
  return value == "1" || value == "yes" || value == "true" || value == "on";
}

std::vector<const io::XmlElement *> children_of(const io::XmlElement &parent, std::string_view tag,
                                                const Attributes &attributes)
{
  std::vector<const io::XmlElement *> found;
  for (const io::XmlElement &child : parent.children) {
    const auto has = [&](const auto &wanted) { return child.attribute(wanted.first) == wanted.second; };
    if ((tag.ends_with(':') ? child.name.starts_with(tag) : child.name == tag) &&
        std::ranges::all_of(attributes, has)) {
      found.push_back(&child);
    }
  }
  return found;
}

const io::XmlElement *find_child(const io::XmlElement &parent, std::string_view tag, const Attributes &attributes)
{
  const std::vector<const io::XmlElement *> found = children_of(parent, tag, attributes);
  return found.empty() ? nullptr : found.front();
}

std::string plain_name(std::string_view name)
{
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  constexpr std::size_t longest = 200; // YAML limits the length of a key
  std::string result(name.substr(0, longest));
  std::ranges::replace_if(
      result, [&](char c) { return plain.find(c) == std::string_view::npos; }, '_');
  return result;
}

} // namespace rbfmap::coupling
