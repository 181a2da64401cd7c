#pragma once

#include "precice/case/plan.hpp"
#include "precice/preload/participant.hpp"
#include "precice/preload/solver_mesh.hpp"

#include <rbfmap/mapping.hpp>

#include <map>

namespace rbfmap::coupling
{

/// One mapping that has been taken over, on one rank: between the solver's vertices and a twin.
///
/// preCICE lets a parallel solver only read consistently and write conservatively. In both, the solver's vertices are
/// the sites, so each rank maps by itself. preCICE brings it the values around its part, and adds up what the ranks
/// write.
class Link
{
public:
  /// Throws if the options do not fit.
  Link(const Plan &plan, const Takeover &takeover, const Identity &identity, const Participant &participant);

  /// Gives preCICE the twin, and returns it.
  SolverMesh place_twin(const SolverMesh &own, SolverMesh received);
  void set_up(const SolverMesh &own, const SolverMesh &twin);

  [[nodiscard]] bool has_twin() const { return !twin_ids_.empty(); }
  [[nodiscard]] bool carries(std::string_view mesh, std::string_view data) const;

  /// preCICE has checked the arguments.
  void write(const std::string &data, std::span<const int> ids, std::span<const double> values, std::size_t vertices);

  /// Hands preCICE what has been written since the last time.
  void flush();

  /// At all of the solver's vertices. It lasts until the next call.
  const std::vector<double> &read(const std::string &data, double time);

  /// preCICE has new values.
  void forget();

  const Takeover &takeover;

private:
  struct Field {
    int components = 1;
    std::vector<double> values{}; ///< at the solver's vertices
    std::optional<double> time{}; ///< at which they were read, or any if they were written
  };

  void warn(std::string_view message) const;

  const Identity &identity_;
  const Participant &participant_;
  std::vector<std::string> losses_;
  Options options_;
  std::size_t vertices_ = 0;
  std::vector<int> twin_ids_;
  std::vector<double> on_twin_;
  std::optional<Mapping> mapping_; ///< none on a rank without vertices
  std::map<std::string, Field, std::less<>> fields_;
};

} // namespace rbfmap::coupling
