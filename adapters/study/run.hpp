#pragma once

#include "study/meshes.hpp"
#include "study/results.hpp"

namespace rbfmap::study
{

struct Outcome {
  Result result{};
  std::optional<io::MeshData> error_field{};
};

/// Everything that a run's result depends on, apart from the version and the machine, as text.
std::string describe_inputs(const Study &study, const MeshPair &meshes, const Row &row);

/// Sets up, maps and measures. Throws if the mapping fails.
Outcome perform(const Study &study, const MeshPair &meshes, const Row &row);

} // namespace rbfmap::study
