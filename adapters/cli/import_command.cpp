#include "cli/commands.hpp"
#include "cli/precice_mapping.hpp"
#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/xml.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <set>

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

/// A mesh's name in characters that need no quotes in YAML or a shell. A just-in-time mapping lacks one mesh.
std::string plain_name(std::optional<std::string_view> mesh)
{
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  constexpr std::size_t longest = 200; // YAML limits the length of a key
  std::string name(mesh.value_or("").substr(0, longest));
  std::ranges::replace_if(
      name, [&](char c) { return plain.find(c) == std::string_view::npos; }, '_');
  return name.empty() ? "points" : name;
}

class Translation
{
public:
  explicit Translation(const std::string &path) : path_(path), root_(io::parse_xml(io::read_file(path), path)) {}

  /// Prints the losses as it goes.
  std::string to_yaml()
  {
    if (root_.name != "precice-configuration") {
      refuse(root_, fmt::format("the root is <{}>, not <precice-configuration>. Check the path.", root_.name));
    }
    if (const io::XmlElement *old = root_.child("solver-interface")) {
      refuse(*old, "<solver-interface> belongs to preCICE 2 or earlier. Port the file to preCICE 3 first.");
    }
    for (const io::XmlElement &participant : root_.children) {
      for (const io::XmlElement &element : participant.children) {
        if (participant.name == "participant" && element.name.starts_with("mapping:")) {
          add(participant, element);
        }
      }
    }
    if (names_.empty()) {
      refuse(root_, "no participant has a mapping that rbfmap can take over. Write the YAML by hand, or use none.");
    }
    return "mappings:\n" + entries_;
  }

private:
  void add(const io::XmlElement &participant, const io::XmlElement &element)
  {
    ImportedMapping mapping;
    try {
      mapping = import_mapping(element, dimensions(element));
    } catch (const Error &error) {
      refuse(element, error.what());
    }
    comment(fmt::format("Line {}: the {} mapping of {}", element.line, element.attribute("direction").value_or("data"),
                        participant.attribute("name").value_or("a participant")));
    for (const std::string &loss : mapping.losses) {
      comment(loss);
      fmt::print(stderr, "rbfmap: warning: {}:{}: {}\n", path_, element.line, one_line(loss));
    }
    if (!mapping.settings.empty()) {
      entries_ += fmt::format("  {}:\n", new_name(element));
    }
    for (const auto &[key, value] : mapping.settings) {
      // Other readers of YAML take these two words for booleans.
      entries_ += fmt::format("    {0}: {2}{1}{2}\n", key, value, value == "on" || value == "off" ? "'" : "");
    }
  }

  void comment(const std::string &text) { entries_ += fmt::format("  # {}\n", one_line(text)); }

  [[nodiscard]] std::optional<std::string_view> dimensions(const io::XmlElement &mapping) const
  {
    for (const io::XmlElement &mesh : root_.children) {
      const auto name = mesh.attribute("name");
      if (mesh.name == "mesh" && name && (name == mapping.attribute("from") || name == mapping.attribute("to"))) {
        return mesh.attribute("dimensions");
      }
    }
    return std::nullopt;
  }

  std::string new_name(const io::XmlElement &mapping)
  {
    const std::string stem = plain_name(mapping.attribute("from")) + "-to-" + plain_name(mapping.attribute("to"));
    std::string name = stem;
    for (int count = 2; !names_.insert(name).second; ++count) {
      name = fmt::format("{}-{}", stem, count);
    }
    return name;
  }

  [[noreturn]] void refuse(const io::XmlElement &element, std::string_view message) const
  {
    throw io::FileError(fmt::format("{}:{}: {}", path_, element.line, message));
  }

  std::string path_;
  io::XmlElement root_;
  std::set<std::string> names_;
  std::string entries_;
};

} // namespace

void run_import(const std::string &precice_config)
{
  if (!(std::cout << Translation(precice_config).to_yaml() << std::flush)) {
    throw io::FileError("cannot write to standard output. Check the free space where it leads.");
  }
}

} // namespace rbfmap::cli
