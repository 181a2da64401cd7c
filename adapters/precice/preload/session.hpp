#pragma once

#include "precice/preload/mesh_post.hpp"
#include "precice/preload/outputs.hpp"

namespace rbfmap::coupling
{

/// Stands between a solver and its preCICE participant, from the constructor to the destructor.
class Session
{
public:
  /// Constructs preCICE's object.
  Session(Participant participant, const std::string &path);

  /// rbfmap's copy of a mesh, which is null if it needs none.
  SolverMesh *mesh(std::string_view name);
  [[nodiscard]] bool needs_cells(std::string_view mesh) const;

  void initialize();
  void advance(double step);
  void write(Name mesh, Name data, Ids ids, Numbers values);
  void read(Name mesh, Name data, Ids ids, double time, Span<double> values);

  /// Cleans up, once preCICE has finalised.
  void finish() noexcept;

  [[nodiscard]] void *self() const { return participant_.self; }

private:
  void start_mpi();
  void greet();
  void set_up_links();

  Participant participant_;
  Plan plan_;
  bool owns_mpi_ = false;
  bool is_initialized_ = false;
  std::vector<MeshPost> posted_; ///< what this participant sends
  std::map<std::string, SolverMesh, std::less<>> meshes_;
  std::deque<Link> links_;
  std::optional<Outputs> outputs_;
};

} // namespace rbfmap::coupling
