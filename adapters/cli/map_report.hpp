#pragma once

#include "files/mapping_input.hpp"

#include <rbfmap/mapping.hpp>

#include <optional>
#include <string>
#include <vector>

namespace rbfmap::cli
{

/// Of the length of the error, over the source's vertices.
struct EstimatedError {
  std::string field;
  double rms = 0;
  double max = 0;
};

/// What `rbfmap map` says of one mapping.
struct MapReport {
  Report report;
  std::size_t field_count = 0;
  std::vector<EstimatedError> errors{};
};

/// Adds the leave-one-out errors where the method has them, or a warning if they cannot be computed.
void estimate_errors(Mapping &mapping, const io::FieldBundle &fields, MapReport &result);

/// A JSON object for the first mapping, with the second, that of the cell fields, as a member.
std::string to_json(const std::vector<MapReport> &reports);

} // namespace rbfmap::cli
