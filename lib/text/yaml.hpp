#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace YAML // NOLINT(readability-identifier-naming)
{
class Node;
}

namespace rbfmap
{

/// A value of a YAML document. Every mistake throws an `Error` that gives the file and the line.
struct YamlValue {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  int line = 1;      ///< of the key, if there is one
  std::string key{}; ///< in the map that holds the value
  std::string text{};
  std::shared_ptr<const std::string> origin{}; ///< what messages call the document
  std::shared_ptr<const YAML::Node> node{};

  [[nodiscard]] std::vector<YamlValue> items() const; ///< of a list

  /// Those of a map, whose keys must not repeat. `loose` compares keys as option names are compared.
  [[nodiscard]] std::vector<YamlValue> entries(bool loose) const;

  /// The text, or a list as "[a, b]".
  [[nodiscard]] std::string spelling() const;

  [[nodiscard]] std::string place() const;
  [[noreturn]] void refuse(std::string_view message) const;
};

/// The one document of a text, which is checked against the limits of yaml_limits.hpp before anything large exists.
YamlValue parse_yaml(std::string bytes, const std::string &origin);
YamlValue read_yaml(const std::string &path);

} // namespace rbfmap
