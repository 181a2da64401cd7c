#pragma once

#include "precice/case/plan.hpp"
#include "precice/preload/machine.hpp"
#include "precice/preload/method_choice.hpp"
#include "precice/preload/posted_mesh.hpp"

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
  /// `own` is the solver's mesh, which has no vertices yet.
  Link(const Plan &plan, const Takeover &takeover, const Participant &participant, const SolverMesh &own);

  /// Chooses the twin from the received mesh, and sets the mapping up. preCICE gets the twin even if that throws.
  void set_up(const Post &post, const PostsAmongRanks &among_ranks, const MachineShare &share);

  [[nodiscard]] bool has_twin() const { return has_twin_; }
  [[nodiscard]] bool carries(std::string_view mesh, std::string_view data) const;

  /// Keeps what the solver writes until `flush`. preCICE has checked the arguments.
  void write(const std::string &data, std::span<const int> ids, std::span<const double> values);

  /// Hands preCICE what has been written since the last time.
  void flush();

  /// The mapped values at all of the solver's vertices. They last until the next call.
  const std::vector<double> &read(const std::string &data, double time);

  /// Drops the values that were read, once preCICE has new ones.
  void forget();

  [[nodiscard]] const SolverMesh &own_mesh() const { return own_; }
  [[nodiscard]] int components(const std::string &data) const { return fields_.at(data).components; }

  const Takeover &takeover;

private:
  struct Field {
    int components = 1;
    std::vector<double> values{}; ///< at the solver's vertices
    std::optional<double> time{}; ///< at which they were read, or any if they were written
  };

  /// Of the solver's cells and of the received ones that the mapping gets, or 0.
  [[nodiscard]] std::array<int, 2> count_corners(const PostedMesh &received) const;
  [[nodiscard]] Mapping map_between(const SolverMesh &own, const SolverMesh &twin, std::array<int, 2> corners) const;
  /// What one rank would choose that had these sites and the whole received mesh.
  [[nodiscard]] MethodChoice choose_method(const Post &post, const SolverMesh &sites) const;
  void map_halo(PostedMesh &received);
  void place_twin(const PostedMesh &received, const Post &among_ranks);
  void tell() const;
  void warn(std::string_view message) const;

  const Participant &participant_;
  const SolverMesh &own_;
  ImportedMapping chosen_;
  SolverMesh twin_; ///< until preCICE has it
  bool has_cells_ = false;
  bool has_twin_ = false;
  std::vector<int> twin_ids_; ///< of the vertices that the mapping has
  std::vector<double> on_twin_;
  std::optional<Mapping> mapping_; ///< none on a rank without vertices
  std::map<std::string, Field, std::less<>> fields_;
};

} // namespace rbfmap::coupling
