#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// Tells the findings by how much a local method amplifies noise at its centres.
void measure_noise(const SetupContext &context, Points centres, Operator &method);

/// What the gap term is added to.
struct LocalMap {
  Points centres; ///< which must outlive the term
  Box bounds;     ///< of all ranks' centres
  PointBuffer sites;
  std::function<void(const double *at_centres, double *at_sites)> apply; ///< for one component
  double amplification;
};

/// A local method G gives a site the value at its foot on the centres' surface. So for a linear field it misses the
/// slope times the gap, E = sites - G centres. This term adds E times the slope of the field's least-squares plane,
/// which makes linear fields, rigid motions and moments exact. It is null if there is no gap. With several ranks, G
/// must wait for the executor.
std::unique_ptr<ThinTerm> make_gap_term(const SetupContext &context, LocalMap local);

} // namespace rbfmap
