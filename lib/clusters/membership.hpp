#pragma once

// Which sites a cluster serves, and with what weight.

#include "clusters/cluster_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{

/// A ball's radius over the distance to its cluster's farthest centre. Sites beyond it would get the least accurate
/// values, at weights too small to be worth their rows. At 1, the error on the benchmark's `sphere` and `coarse_fine`
/// of 10,000 vertices grows by a fifth. At 0.75, there are a third more clusters.
inline constexpr double ball_radius = 0.88;

/// A site's distance from its anchor counts up to this part of the distance to the cluster's farthest centre. Within an
/// even mesh it is at most 0.7 spacings, or 0.2. Sites outside the mesh must still find room in a ball.
inline constexpr double longest_detour = 0.3;

/// Where a site lies in a cluster. Lengths are in units of the distance to the cluster's farthest centre.
struct Place {
  double distance; ///< of its foot from the middle
  double room;     ///< how much farther out it could lie before its anchor might be outside the cluster
  bool is_spanned; ///< false for a site between two rows, in a cluster that lies along one

  /// Over this much room, a seventh of a spacing, a weight fades to 0. So it does not jump where a site's anchor
  /// changes.
  static constexpr double fade = 0.04;

  [[nodiscard]] RBFMAP_KERNEL bool has_weight() const { return distance < ball_radius && room > 0; }

  /// With this part of the margins that a new cluster must have.
  [[nodiscard]] RBFMAP_KERNEL bool is_covered(double overlap, double margin) const
  {
    return is_spanned && distance * (1 + margin * overlap) < ball_radius && room > margin * fade;
  }

  [[nodiscard]] RBFMAP_KERNEL double weight() const
  {
    // A cluster that does not span a site serves it only where no other does.
    return Radial<BasisFunction::CompactPolynomialC2>(ball_radius)(distance * distance) * min(room / fade, 1.0) *
           (is_spanned ? 1 : 1e-15);
  }
};

/// Clusters, and the sites that their centres anchor. Without anchors, the sites are the centres.
/// A visit is one thread's work: a centre of a cluster, with a run of its sites.
struct Membership {
  const Chart *charts;
  const Vertex *lists;
  int size;
  Index entries; ///< in all lists
  Points centres;
  Points sites;
  const Vertex *offsets = nullptr;
  const Vertex *members = nullptr;
  const Vertex *opposites = nullptr;
  const Index *first_visits = nullptr; ///< per entry; null if each has one

  [[nodiscard]] RBFMAP_KERNEL Index first_visit(Index cluster) const
  {
    return first_visits != nullptr ? first_visits[cluster * size] : cluster * size;
  }

  [[nodiscard]] RBFMAP_KERNEL Index entry_of(Index visit) const
  {
    return first_visits != nullptr ? find_owner(first_visits, entries, visit) : visit;
  }

  /// Where a visit's sites lie among the members.
  [[nodiscard]] RBFMAP_KERNEL Index first_member(Index visit, Index entry) const
  {
    return offsets[lists[entry]] + (first_visits != nullptr ? visit - first_visits[entry] : 0) * Anchors::run;
  }

  /// There must be anchors.
  [[nodiscard]] RBFMAP_KERNEL Index count_sites(Index visit) const
  {
    const Index entry = entry_of(visit);
    return is_repeated(entry) ? 0 : min<Index>(offsets[lists[entry] + 1] - first_member(visit, entry), +Anchors::run);
  }

  /// Whether it lies after the last centre of its cluster.
  [[nodiscard]] RBFMAP_KERNEL bool is_repeated(Index entry) const
  {
    return entry - cluster_of(entry) * size >= charts[cluster_of(entry)].count;
  }

  /// A division of 32 bits is several times quicker.
  [[nodiscard]] RBFMAP_KERNEL Index cluster_of(Index entry) const
  {
    return entry <= UINT32_MAX ? static_cast<std::uint32_t>(entry) / static_cast<std::uint32_t>(size) : entry / size;
  }

  /// Calls `visitor(cluster, site, place)`. A cluster's visits are consecutive.
  template <class Visitor>
  RBFMAP_KERNEL void visit(Index number, const Visitor &visitor) const
  {
    visit(
        number, [](Index, Vertex) { return true; }, visitor);
  }

  /// The same where `is_wanted(cluster, site)`.
  template <class Wanted, class Visitor>
  RBFMAP_KERNEL void visit(Index number, const Wanted &is_wanted, const Visitor &visitor) const
  {
    const Index entry = entry_of(number);
    if (is_repeated(entry)) {
      return;
    }
    const Index cluster = cluster_of(entry);
    const Chart &chart = charts[cluster];
    const Vertex centre = lists[entry];
    if (offsets == nullptr && !is_wanted(cluster, centre)) {
      return;
    }
    const Point anchor = chart.local(centres[centre]);
    if (offsets == nullptr) {
      const double distance = chart.per_radius * length(anchor - chart.middle);
      return visitor(cluster, centre, Place{distance, 1 - distance, true});
    }
    bool is_spanned = true;
    if (opposites[centre] >= 0 && chart.lies_between == 0) {
      const Point other = chart.local(centres[opposites[centre]]);
      is_spanned = 2 * chart.length_of(chart.foot(other) - other) < chart.length_of(other - anchor);
    }
    const Index begin = first_member(number, entry);
    for (Index k = begin; k < min<Index>(offsets[centre + 1], begin + Anchors::run); ++k) {
      if (!is_wanted(cluster, members[k])) {
        continue;
      }
      const Point foot = chart.foot(chart.local(sites[members[k]]));
      const double distance = chart.per_radius * length(foot - chart.middle);
      const double detour = min(chart.per_radius * length(foot - anchor), longest_detour);
      visitor(cluster, members[k], Place{distance, 1 - distance - detour, is_spanned});
    }
  }
};

static inline Buffer<Index> number_runs(Backend &backend, const Executor &exec, Membership all)
{
  return prefix_sums<Index>(backend, exec, all.entries, [=] RBFMAP_KERNEL(Index entry) {
    return !all.is_repeated(entry)
               ? divide_up(all.offsets[all.lists[entry] + 1] - all.offsets[all.lists[entry]], +Anchors::run)
               : 0;
  });
}

/// Numbers the visits of a cover.
struct Visits {
  Membership membership;
  Range1D range;
  Buffer<Index> firsts;

  Visits(Backend &backend, const Executor &exec, const Cover &cover, Points centres, Points sites,
         const Anchors *anchors)
      : membership{cover.charts.data(), cover.centres.data(), cover.size, cover.centres.size(), centres, sites},
        range(membership.entries)
  {
    if (anchors != nullptr) {
      membership.offsets = anchors->by_centre.offsets.data();
      membership.members = anchors->by_centre.members.data();
      membership.opposites = anchors->opposites.data();
    }
    if (anchors != nullptr && anchors->by_centre.largest > Anchors::run) {
      firsts = number_runs(backend, exec, membership);
      membership.first_visits = firsts.data();
      range = Range1D(firsts.read(membership.entries));
    }
    range = range.costing(20 * min<Index>(divide_up(sites.size, centres.size), Anchors::run));
  }
};

} // namespace rbfmap::kernels
