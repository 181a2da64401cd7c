#pragma once

#include "precice/preload/solver_mesh.hpp"

#include <string>

namespace rbfmap::coupling
{

/// Carries a mesh from the ranks that provide it to others, as one file per rank in preCICE's exchange directory.
class MeshPost
{
public:
  MeshPost(const std::string &folder, const std::string &name);

  /// Removes what an earlier run has left. No rank may have sent yet.
  void clear() const;
  void send(const SolverMesh &mesh, int rank, int ranks) const;
  void withdraw(int rank) const;

  /// Waits for the parts of all ranks.
  [[nodiscard]] std::vector<SolverMesh> receive() const;

private:
  std::string folder_;
  std::string prefix_;
};

} // namespace rbfmap::coupling
