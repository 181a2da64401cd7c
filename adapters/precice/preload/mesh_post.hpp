#pragma once

#include "precice/preload/solver_mesh.hpp"

#include <string>

namespace rbfmap::coupling
{

/// Carries a mesh from the ranks that provide it to others, as one file per rank in preCICE's exchange directory.
struct MeshPost {
  std::string folder;
  std::string name;
  std::string mesh; ///< as the solver that sends it calls it

  /// Removes what an earlier run has left. No rank may have sent yet.
  void clear() const;
  void send(const SolverMesh &part, int rank, int ranks) const;
  void withdraw(int rank) const;

  /// Waits for the parts of all ranks.
  [[nodiscard]] std::vector<SolverMesh> receive() const;

  [[nodiscard]] std::string prefix() const { return "precice-" + name + "."; }
  [[nodiscard]] std::string path_of(std::size_t rank) const { return folder + "/" + prefix() + std::to_string(rank); }
};

} // namespace rbfmap::coupling
