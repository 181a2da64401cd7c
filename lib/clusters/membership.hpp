#pragma once

// Which sites a cluster serves, and with what weight.

#include "clusters/cluster_kernels.hpp"

namespace rbfmap::kernels
{

/// A ball's radius over the distance to its cluster's farthest centre. Sites beyond it would get the least accurate
/// values, at weights too small to be worth their rows.
inline constexpr double ball_radius = 0.88;

/// Few sites within a mesh are farther from their anchor than this part of that distance. Those outside must still
/// find room in a ball.
inline constexpr double longest_detour = 0.3;

/// Where a site lies in a cluster. Lengths are in units of the distance to the cluster's farthest centre.
struct Place {
  double distance; ///< of its foot from the middle
  double room;     ///< how much farther out it could lie before its anchor might be outside the cluster
  bool is_spanned; ///< false for a site between two rows, in a cluster that lies along one

  /// Over this much room, a weight fades to 0. So it does not jump where a site's anchor changes.
  static constexpr double fade = 0.04;

  [[nodiscard]] RBFMAP_KERNEL bool has_weight() const { return distance < ball_radius && room > 0; }

  [[nodiscard]] RBFMAP_KERNEL bool is_covered(double overlap) const
  {
    return is_spanned && distance * (1 + overlap) < ball_radius && room > fade;
  }

  [[nodiscard]] RBFMAP_KERNEL double weight() const
  {
    // A cluster that does not span a site serves it only where no other does.
    return Radial<BasisFunction::CompactPolynomialC2>(ball_radius)(distance * distance) * min(room / fade, 1.0) *
           (is_spanned ? 1 : 1e-15);
  }
};

/// Clusters, and the sites that their centres anchor. Without anchors, the sites are the centres.
struct Membership {
  const Chart *charts;
  const Vertex *lists;
  int size;
  Points centres;
  Points sites;
  const Vertex *offsets = nullptr;
  const Vertex *members = nullptr;
  const Vertex *opposites = nullptr;

  Membership(const Cover &cover, Points centre_points, Points site_points, const Anchors *anchors)
      : charts(cover.charts.data()), lists(cover.centres.data()), size(cover.size), centres(centre_points),
        sites(site_points)
  {
    if (anchors != nullptr) {
      offsets = anchors->by_centre.offsets.data();
      members = anchors->by_centre.members.data();
      opposites = anchors->opposites.data();
    }
  }

  /// Calls `visitor(site, place)` for the sites that one centre of a cluster anchors.
  template <class Visitor>
  RBFMAP_KERNEL void visit(Index cluster, Index entry, const Visitor &visitor) const
  {
    const Chart &chart = charts[cluster];
    if (entry >= chart.count) {
      return;
    }
    const Vertex centre = lists[cluster * size + entry];
    const Point anchor = chart.local(centres[centre]);
    if (offsets == nullptr) {
      const double distance = chart.per_radius * length(anchor - chart.middle);
      return visitor(centre, Place{distance, 1 - distance, true});
    }
    bool is_spanned = true;
    if (opposites[centre] >= 0 && chart.lies_between == 0) {
      const Point other = chart.local(centres[opposites[centre]]);
      is_spanned = 2 * chart.length_of(chart.foot(other) - other) < chart.length_of(other - anchor);
    }
    for (Vertex k = offsets[centre]; k < offsets[centre + 1]; ++k) {
      const Point foot = chart.foot(chart.local(sites[members[k]]));
      const double distance = chart.per_radius * length(foot - chart.middle);
      const double detour = min(chart.per_radius * length(foot - anchor), longest_detour);
      visitor(members[k], Place{distance, 1 - distance - detour, is_spanned});
    }
  }
};

} // namespace rbfmap::kernels
