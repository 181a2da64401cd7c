#pragma once

// The default is a global method where the sites fill a volume that the centres bound. One rank's part cannot show
// that.

#include "precice/preload/post.hpp"
#include "precice/preload/solver_mesh.hpp"

#include <rbfmap/report.hpp>

#include <functional>

namespace rbfmap::coupling
{

/// Gives the post among a participant's ranks for a topic.
using PostsAmongRanks = std::function<Post(const std::string &topic)>;

/// What the default has chosen. A global method that is named would take another function and polynomial.
struct MethodChoice {
  Method method = Method::Auto;
  BasisFunction function = BasisFunction::Auto;
  std::optional<Polynomial> polynomial{};
};

/// Whether a rank's own mapping suggests such a volume.
bool may_fill_volume(const Report &report);

/// All ranks call this. If any is in doubt, the first rank asks `choose` with the sites of all, and all get its answer.
/// Otherwise they get `Method::Auto`, and nothing is read. `choose` must not throw.
MethodChoice agree_on_method(const PostsAmongRanks &posts, const Identity &own, bool is_in_doubt,
                             const SolverMesh &sites,
                             const std::function<MethodChoice(const SolverMesh &all_sites)> &choose);

} // namespace rbfmap::coupling
