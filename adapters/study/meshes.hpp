#pragma once

#include "files/mapping_input.hpp"
#include "study/study_file.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace rbfmap::study
{

struct MeshPair {
  io::MeshFile source{};
  io::MeshFile target{};
  std::string identity{}; ///< changes with the meshes' contents, and not with their paths
  double source_spacing = 0;
  double target_spacing = 0;
};

std::vector<std::string_view> generator_names();

/// Reads or generates the meshes. A spacing is the mean distance from a vertex to the nearest distinct one.
MeshPair load_meshes(const Level &level);

/// Changes with the cell fields, which `MeshPair::identity` leaves out.
std::string identify_cell_fields(const MeshPair &meshes);

/// 16 hexadecimal digits of FNV-1a. Stored results are found by it, so it never changes.
std::string digest(std::string_view bytes);

} // namespace rbfmap::study
