#pragma once

#include "precice/case/mapping_import.hpp"

namespace rbfmap::coupling
{

struct ConfiguredMapping {
  const io::XmlElement *participant;
  const io::XmlElement *element;
  std::string name; ///< in rbfmap's YAML; empty if rbfmap has nothing like it
  ImportedMapping imported;
};

/// A precice-config.xml, and its mappings in the file's order. Throws `io::FileError`.
class Configuration
{
public:
  explicit Configuration(std::string path);
  Configuration(const Configuration &) = delete;
  Configuration &operator=(const Configuration &) = delete;

  [[nodiscard]] const io::XmlElement &root() const { return root_; }
  [[nodiscard]] const std::vector<ConfiguredMapping> &mappings() const { return mappings_; }

  /// The path and line.
  [[nodiscard]] std::string place_of(const io::XmlElement &element) const;
  [[noreturn]] void refuse(const io::XmlElement &element, std::string_view message) const;

private:
  std::string path_;
  io::XmlElement root_;
  std::vector<ConfiguredMapping> mappings_;
};

/// Empty if there is no such attribute.
std::string value_of(const io::XmlElement &element, std::string_view key);

/// As preCICE reads a boolean.
bool is_on(const io::XmlElement &element, std::string_view key);

/// The children with a name, or with any that starts so if it ends in a colon.
std::vector<const io::XmlElement *> children_of(const io::XmlElement &parent, std::string_view name);

/// The first of those whose attribute `name` has a value, or null.
const io::XmlElement *find_named(const io::XmlElement &parent, std::string_view tag, std::string_view name);

/// In characters that need no quotes in YAML, a shell or a path.
std::string plain_name(std::string_view name);

} // namespace rbfmap::coupling
