#pragma once

#include "cli/commands.hpp"

#include <rbfmap/options.hpp>

namespace rbfmap::cli
{

/// Fields that are mapped alike.
struct FieldGroup {
  Options options;
  std::vector<std::string> fields; ///< all if empty
  bool moves = false;              ///< whether it has the field of --move
};

/// The fields of --field first, and then a group for each mapping of --field-mapping.
std::vector<FieldGroup> group_fields(const MapArguments &arguments);

} // namespace rbfmap::cli
