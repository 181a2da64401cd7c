#pragma once

// Where parts touch, the nearest element may belong to the wrong one. A site's own cells then say which is meant.

#include "cells/element_search.hpp"

namespace rbfmap::kernels
{

/// Normals at a larger angle than 120° belong to the two sides of a wall.
inline constexpr double opposed = -0.5;

/// The most by which a smooth curve or surface leaves an element of it, twice over. Normals that turn by an angle a
/// from one element of length h to the next leave it by a h / 8. An edge of over 45° is no curvature.
RBFMAP_INLINE double bulge_of(const ElementIndexView &index, Index e)
{
  const Point normal = normal_of(index.mesh, e);
  double angle = 0;
  visit_around(index, e, [&](Index other) {
    const double sine = length(cross(normal, normal_of(index.mesh, other)));
    angle = sine < 0.71 ? max(angle, sine) : angle;
  });
  return angle * sizes_of(index.mesh, e).longest / 4;
}

struct SideChoice {
  ElementIndexView index;
  ElementIndexView own;          ///< the sites' cells
  const Vertex *cells_of_values; ///< an element of each site, if the sites are cells
  Points sites;
  bool insists;
  double sign = 1; ///< of the own normals

  template <class Visitor>
  RBFMAP_KERNEL void visit_own(Index site, const Visitor &visitor) const
  {
    if (cells_of_values == nullptr) {
      visit_at_node(own, static_cast<Vertex>(site), visitor);
    } else if (cells_of_values[site] > 0) {
      visitor(cells_of_values[site] - 1);
    }
  }

  /// 0 where the own cells disagree: on an edge, or if they face either way. With `insists`, a box's corner has one.
  [[nodiscard]] RBFMAP_KERNEL Point normal_at(Index site) const
  {
    Point sum;
    int count = 0;
    visit_own(site, [&](Index e) {
      sum = sum + normal_of(own.mesh, e);
      ++count;
    });
    return length(sum) > (insists ? 0.55 : 0.8) * count ? sign * unit_vector(sum) : Point{};
  }

  RBFMAP_KERNEL SiteFoot operator()(Index i, SiteFoot foot) const
  {
    const Point site = sites[i];
    const Point normal = normal_at(i);
    const auto faces_alike = [&](Index e) { return dot(normal, normal_of(index.mesh, e)) > opposed; };
    const Sizes sizes = sizes_of(index.mesh, foot.element);
    const double tie = 1e-3 * sizes.shortest;
    if (!faces_alike(foot.element)) {
      const double reach = insists ? infinity : length(foot.offset) + bulge_of(index, foot.element) + tie;
      const SiteFoot other = find_foot(index, site, reach * reach, faces_alike);
      foot = other.element >= 0 ? settle(index.mesh, other, site) : foot;
    }

    // Two meshes of one curve differ by a tenth of a facet if that turns by 45°.
    const double reach = length(foot.offset) + 0.15 * sizes.shortest;
    const auto is_apart = [&](Index e) { return !share_a_node(e, foot.element); };
    if (find_foot(index, site, reach * reach, is_apart).element < 0) {
      return foot;
    }
    const Point across = normal_of(index.mesh, foot.element);
    const double height = std::fabs(dot(foot.offset, across)) + bulge_of(index, foot.element) + tie;
    const bool is_alike = faces_alike(foot.element);
    SiteFoot best{{}, {reach}, -1};
    visit_own(i, [&](Index e) {
      if (best.element >= 0 && length(best.offset) <= length(foot.offset)) {
        return;
      }
      const SiteFoot found = walk(find_foot(index, centre_of(own.mesh, e)).element, site);
      if (length(found.offset) < length(best.offset) && std::fabs(dot(found.offset, across)) <= height &&
          (faces_alike(found.element) || !is_alike)) {
        best = found;
      }
    });
    return best.element >= 0 && is_apart(best.element) ? settle(index.mesh, best, site) : foot;
  }

private:
  [[nodiscard]] RBFMAP_KERNEL bool share_a_node(Index a, Index b) const
  {
    const ElementsView &mesh = index.mesh;
    bool shares = a == b;
    for (int k = 0; !shares && k < mesh.shape(a).corners; ++k) {
      const Vertex node = index.welded[mesh.nodes[a * mesh.stride + k]];
      for (int j = 0; j < mesh.shape(b).corners; ++j) {
        shares = shares || index.welded[mesh.nodes[b * mesh.stride + j]] == node;
      }
    }
    return shares;
  }

  /// From element to element, for as long as that brings the site nearer.
  [[nodiscard]] RBFMAP_KERNEL SiteFoot walk(Index start, Point site) const
  {
    SiteFoot best = measure(index.mesh, start, site);
    for (Index from = -1; from != best.element && dot(best.offset, best.offset) > 0;) {
      visit_around(index, from = best.element, [&](Index e) {
        const double bound = dot(best.offset, best.offset);
        if (e != from && e != best.element && bound > 0) {
          const SiteFoot found = measure(index.mesh, e, site, bound);
          best = dot(found.offset, found.offset) < bound ? found : best;
        }
      });
    }
    return best;
  }
};

} // namespace rbfmap::kernels
