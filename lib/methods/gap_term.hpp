#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// Tells the findings by how much a local method amplifies noise at its centres.
void measure_noise(const SetupContext &context, Points centres, Operator &method);

/// The product of three columns and three rows.
std::unique_ptr<ThinTerm> make_thin_term(const Context &context, PointBuffer left, PointBuffer right);

/// A number for each centre and site, shared by those of one body. Without a count, all are of one.
struct Bodies {
  Index count = 0;
  Buffer<Vertex> of_centres{};
  Buffer<Vertex> of_sites{};
};

/// What the gap term is added to.
struct LocalMap {
  Points centres; ///< which must outlive the term
  Box bounds;     ///< of all ranks' centres
  std::function<PointBuffer()> copy_sites;
  std::function<void(const double *at_centres, double *at_sites)> apply; ///< for three components
  double amplification;
  bool is_bare; ///< whether no cells tell that a site among the centres lies off them
  Bodies bodies{};
  /// Crosses the gaps by slopes of its own instead, if it can within an amplification, which gets what that adds.
  std::function<bool(Points gaps, double &amplification)> continue_locally{};
};

/// A local method G gives a site the value at its foot on the centres' surface. So for a linear field it misses the
/// slope times the gap, E = sites - G centres. This term adds E times the slope of the field's least-squares plane over
/// each body, which makes linear fields, rigid motions and moments exact across a narrow gap. It is null if there is no
/// gap, or if one plane does not serve and `continue_locally` does, as from a wing's box to its skin. With several
/// ranks, G must wait for the executor.
std::unique_ptr<ThinTerm> make_gap_term(const SetupContext &context, const LocalMap &local);

} // namespace rbfmap
