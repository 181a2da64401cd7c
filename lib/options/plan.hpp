#pragma once

// What a mapping does follows from its options and a few facts about its meshes. `make_plan` makes those choices and
// refusals, and the rest of the library carries them out.

#include "base/points.hpp"
#include "options/kinds.hpp"

#include <rbfmap/error.hpp>

#include <functional>

namespace rbfmap
{

/// What a mapping reads of its meshes, beyond the positions of the values.
struct Needs {
  explicit Needs(const Options &options);

  bool cells;
  bool does_without; ///< whether it maps between bare points if some cell has no shape functions
  bool coordinates;  ///< whether they must last beyond the set-up
  bool as_given;     ///< whether they are kept as they came, for the caller or to tell a rigid motion
};

/// Of one mesh, on all ranks together.
struct MeshFacts {
  std::string_view label;
  int dimensions = 3;
  Index values = 0;
  Box bounds{}; ///< of the values, with 0 on dead axes
  bool on_cells = false;
  // Where the mapping needs cells:
  int cell_dimension = 0; ///< the highest, or 0 without any
  bool has_quadratic = false;
  bool has_weights = false; ///< whether there are cells of the kind that a scaled-consistent constraint integrates over
  bool has_loose = false;   ///< whether some nodes belong to no cell
  /// Whether the elements fail to describe the mesh: some nodes have only cells that take no part, or most have none.
  bool is_patchy = false;
  bool has_ids = false; ///< see `Mesh::vertex_ids`
};

/// How the method runs.
struct MethodPlan {
  Method method = Method::PumDirect;
  bool gives_loads = false;      ///< whether the mapping is its transpose
  bool merges_copies = false;    ///< whether the loose copies of a vertex are merged too; see `Closeness`
  bool crosses_gap = false;      ///< Otherwise a local method gives each site the value at its foot.
  bool has_local_bounds = false; ///< whether it must tell the range around each site
  bool keeps_clusters = false;   ///< whether an update builds on this set-up, and this one on the last
  bool reports_noise = true;
  bool limits = false;          ///< whether the caller's maps are limited where the centres do not resolve the field
  bool follows_turns = false;   ///< whether the caller's maps swing their levers through large angles too
  double max_amplification = 0; ///< of the whole mapping. What the clusters leave of it is the gap term's.
  Precision precision = Precision::Auto;
};

struct Plan;

struct Facts {
  MeshFacts source;
  MeshFacts target;
  bool is_lasting = true; ///< whether the mapping serves until an update, and not for one call
  /// If the sites fill a volume that the centres only bound, the number of those centres. It takes a search, so it is
  /// asked only where the answer matters.
  std::function<std::optional<Index>(const Plan &local)> count_boundary;
};

struct Plan : MethodPlan {
  std::optional<std::string> choice; ///< why `method: rbf` has taken a global method
  std::vector<std::string> warnings;

  bool uses_cells = false;    ///< whether centres of no cell are left out
  bool follows_cells = false; ///< whether the sites are found in the cells, and clusters grow along those
  /// Of the cells that the constraint integrates over, or 0. Bare points may turn out to fill a solid instead.
  int cell_dimension = 0;
  bool carries_all = false; ///< whether the target is a beam, which no face of the source overlaps
  bool uses_duals = false;  ///< see `Functions`
  bool gives_loads_on_target = false;
  bool keeps_total = false; ///< which bounds must restore
  bool reports_totals = false;
  bool moves_rigidly = false; ///< whether an update keeps all weights if both meshes have moved as one body

  /// The components of a field on the source and on the target, if the mapping mixes them; and the option that does.
  std::optional<std::array<int, 2>> components;
  std::string mixing_option;

  // Why the mapping lacks these, if it does.
  std::optional<Error> no_transpose;
  std::optional<Error> no_matrix;
  std::optional<Error> no_gradient;
  std::optional<Error> no_error_estimate;
};

/// The options have passed their own rules, which need no meshes. Throws if they do not fit these.
Plan make_plan(const Options &options, const Facts &facts);

/// See `Plan::components`.
std::optional<std::array<int, 2>> count_mixed_components(const Options &options, int dimensions);

/// The method alone, for a consistent mapping that another one uses.
MethodPlan plan_method(const Options &options);

/// Up to this `max-amplification`, rounding the weights to floats does no harm.
inline constexpr double usual_amplification = 100;
/// A site that lies off a mesh by more than this part of that mesh's size is taken for a mistake.
inline constexpr double widest_gap = 0.05;
inline constexpr double usual_overlap = 0.12;
/// Between µm, mm, cm, dm and m, and between those, inches and feet.
inline constexpr double unit_factors[] = {2.54, 1 / 0.3048, 10,  12,  25.4,  30.48, 1 / 0.0254,
                                          100,  304.8,      1e3, 1e4, 25400, 1e6};

} // namespace rbfmap
