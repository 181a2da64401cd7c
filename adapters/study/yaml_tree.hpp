#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::study
{

/// A YAML value with its aliases expanded. The children of a map have keys.
struct YamlValue {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  int line = 1; ///< of the key, if there is one
  std::string key{};
  std::string text{};
  std::vector<YamlValue> children{};
};

/// Throws at invalid YAML, and at a file that is too long, too deep or too large once expanded.
YamlValue read_yaml(const std::string &path);

[[noreturn]] void refuse(const std::string &path, int line, std::string_view message);

} // namespace rbfmap::study
