#pragma once

// Finds the nodes or lumps that each site holds on to; see carrier_kernels.hpp.

#include "algebra/assembly_kernels.hpp"
#include "algebra/principal_axes.hpp"
#include "mapping/carrier_kernels.hpp"
#include "runtime/components.hpp"
#include "spatial/tree_search.hpp"

#include <deque>

namespace rbfmap::kernels
{

/// The lumps of one size: the nodes in each cube of a grid.
struct LumpLevel {
  Tree tree;
  Buffer<Lump> lumps;
  Index first; ///< among the lumps of all levels
};

RBFMAP_INLINE PrincipalAxes inertia_of(const Symmetric &covariance)
{
  const Point d = covariance.diagonal;
  return {{d.y + d.z, d.x + d.z, d.x + d.y}, -1 * covariance.off};
}

/// Below this ratio of the least to the largest inertia, nodes lie on a line, and forces would grow 30 times.
inline constexpr double least_inertia = 1e-3;

/// A site takes its weights from up to three levels, and so moves smoothly from one to the next.
struct Climb {
  double rest = 1;       ///< of its weight
  Index wide_levels = 0; ///< those so far that were wide enough
  Index slots = 0;
  double reach = 0; ///< the squared radius of the last level
  double lever = 0; ///< from the anchor
};

struct HoldOn {
  static constexpr int most = most_held;
  static constexpr double widening = 1.2; ///< of the lever, to the radius
  static constexpr int rows = 4;          ///< of weights for each site: for its anchor, and for each level

  Points sites;
  Frame frame;
  int dimensions;
  int wanted;
  Telling telling;
  bool insists; ///< on nodes that tell that
  TreeView tree;
  const Vertex *order;
  const Lump *lumps;
  Index first;
  EllView weights;
  Climb *climbs;
  Hold *holds;

  /// From 0 to 1: how well nodes tell what is wanted.
  [[nodiscard]] RBFMAP_KERNEL double judge(const Symmetric &covariance, Point arm) const
  {
    if (telling == Telling::Rotations) {
      const Point inertia = inertia_of(covariance).variances;
      return dimensions == 2 ? 1 : ramp(inertia.z / inertia.x, least_inertia, 2 * least_inertia);
    }
    const PrincipalAxes axes(covariance.diagonal, covariance.off);
    double squares = 0;
    for (int k = 0; k < 3; ++k) {
      squares +=
          dot(arm, axes.axes[k]) * dot(arm, axes.axes[k]) / max(along(axes.variances, k), 1e-10 * axes.variances.x);
    }
    return 1 - ramp(std::sqrt(squares), 6, 12); // the factor by which a slope grows noise
  }

  /// Returns whether the site needs another level.
  RBFMAP_KERNEL int operator()(Index i) const
  {
    Climb &climb = climbs[i];
    if (climb.rest <= 0) {
      return 0;
    }
    // Lumps are taken round the anchor, which moves more slowly than a distant site does.
    const Point site = first == 0 ? frame(sites[i]) : holds[i].anchor;
    const bool is_last = tree.points.size <= wanted;
    const int count = is_last ? static_cast<int>(tree.points.size) : wanted + 1;
    Vertex found[most + 1];
    double shares[most + 1];
    const double reach = (is_last ? 2 : 1 + 1e-9) * NeighborHeap(found, shares, count).search(tree, site);
    // Opposing forces grow as the lever over the radius, and the load's place along the structure blurs with that. The
    // radius follows the lever, so that two levels differ only by the size of their lumps.
    const double wanted_square = widening * widening * climb.lever * climb.lever;
    const double edge = first == 0 || is_last ? reach : min(max(wanted_square, climb.reach), reach);
    climb.reach = reach;
    Lump sum;
    for (int k = 0; k < count; ++k) {
      const double part = edge > 0 ? max(1 - shares[k] / edge, 1e-9) : 1;
      const Lump &lump = lumps[found[k] = order[found[k]]];
      sum.count += shares[k] = part * part * lump.count;
      sum.centre = sum.centre + shares[k] * (lump.centre - site);
    }
    sum.centre = site + (1 / sum.count) * sum.centre;
    for (int k = 0; k < count; ++k) {
      const Lump &lump = lumps[found[k]];
      sum.covariance = sum.covariance +
                       (lump.covariance + Symmetric::square_of(lump.centre - sum.centre)).scaled(shares[k] / sum.count);
    }
    const auto write = [&](Index row, double factor) {
      for (int k = 0; k < count; ++k) {
        const Index place = weights.position(rows * i + row, k);
        weights.indices[place] = static_cast<Vertex>(first + found[k]);
        weights.values[place] = factor * shares[k] / sum.count;
      }
    };
    Hold &hold = holds[i];
    if (first == 0) {
      write(0, 1);
      hold.anchor = sum.centre;
      climb.lever = length(site - sum.centre);
    }
    if (telling == Telling::Means) {
      climb.rest = 0;
      return 0;
    }
    const double spread = std::sqrt(dot(sum.covariance.diagonal, {1, 1, 1}));
    const double told = !insists ? 1 : spread > 0 ? judge(sum.covariance, frame(sites[i]) - hold.anchor) : 0;
    const double wide = climb.lever > 0 ? ramp(std::sqrt(reach) / (widening * climb.lever), 1, 1.25) : 1;
    if (hold.spread == 0 && told > 0) {
      hold.home = sum.centre;
      hold.spread = spread;
    }
    // Cells up to 100 times as long as they are wide show their second row within so many levels. A beam never does.
    if (told == 0 && climb.slots == 0 && (is_last || (wide > 0 && ++climb.wide_levels > 7))) {
      climb.rest = -1;
      return 0;
    }
    const double take = is_last || climb.slots == rows - 2 ? climb.rest : climb.rest * min(told, wide);
    if (take > 0) {
      write(1 + climb.slots, take);
      const double before = 1 - climb.rest;
      hold.covariance = hold.covariance + sum.covariance.scaled(take) +
                        Symmetric::square_of(sum.centre - hold.centre).scaled(before * take / (before + take));
      hold.centre = (1 / (before + take)) * (before * hold.centre + take * sum.centre);
      hold.is_told = insists ? 1 : 0;
      climb.rest -= take;
      ++climb.slots;
    }
    return climb.rest > 0 ? 1 : 0;
  }
};

class Holding
{
public:
  Holding(Backend &backend, const Executor &exec, Points nodes, const LumpSupply &supply, Holds &holds)
      : backend_(backend), exec_(exec), nodes_(nodes), supply_(supply), holds_(holds)
  {
  }

  std::array<Csr, 2> find(Points sites, Telling telling)
  {
    holds_.holds = Buffer<Hold>::zeros(backend_, sites.size);
    Hybrid weights(backend_, HoldOn::rows * sites.size, 0, HoldOn::most + 1);
    backend_.zero(weights.values.data(), weights.values.size() * sizeof(double));
    backend_.zero(weights.indices.data(), weights.indices.size() * sizeof(Vertex));
    const Buffer<Climb> buffer(backend_, sites.size);
    Climb *climbs = buffer.data();
    Hold *holds = holds_.holds.data();
    const Range1D range = Range1D(sites.size).costing(2000);
    // Those that find no nodes which tell every rotation start again, and do without.
    for (const bool is_first : {true, false}) {
      const auto start = [=] RBFMAP_KERNEL(Index i) {
        climbs[i] = is_first || climbs[i].rest < 0 ? Climb{} : climbs[i];
        return climbs[i].rest > 0 ? 1 : 0;
      };
      int goes_on = parallel_reduce(exec_, "start holds", range.costing(2), 0, start, Max{});
      for (std::size_t k = 0; goes_on != 0; ++k) {
        const LumpLevel &level = k < levels_.size() ? levels_[k] : supply_ ? take_level() : add_level();
        const HoldOn hold_on{sites,
                             holds_.frame,
                             holds_.dimensions,
                             telling == Telling::Means ? HoldOn::most / 4 : HoldOn::most,
                             telling,
                             is_first,
                             level.tree.view(),
                             level.tree.order.data(),
                             level.lumps.data(),
                             level.first,
                             weights.ell(),
                             climbs,
                             holds};
        goes_on = parallel_reduce(exec_, "hold on", range, 0, hold_on, Max{});
      }
    }
    const int dimensions = holds_.dimensions;
    parallel_for(exec_, "invert inertias", range.costing(300), [=] RBFMAP_KERNEL(Index i) {
      const PrincipalAxes inertia = inertia_of(holds[i].covariance);
      const double whole = dot(holds[i].covariance.diagonal, {1, 1, 1});
      Symmetric compliance{{0, 0, dimensions == 2 && whole > 0 ? 1 / whole : 0}};
      for (int k = 0; k < 3 && dimensions == 3; ++k) {
        if (const double own = along(inertia.variances, k);
            own > (holds[i].is_told != 0 ? 0 : least_inertia * inertia.variances.x)) {
          compliance = compliance + Symmetric::square_of(inertia.axes[k]).scaled(1 / own);
        }
      }
      holds[i].compliance = compliance;
    });
    weights.columns = lumps_;
    Csr means = backend_.sparse().to_csr(weights);
    const Buffer<Index> of_levels = std::exchange(means.offsets, {backend_, 2 * sites.size + 1});
    const Index *starts = of_levels.data();
    Index *offsets = means.offsets.data();
    parallel_for(exec_, "join levels", Range1D(means.offsets.size()),
                 [=] RBFMAP_KERNEL(Index k) { offsets[k] = starts[k / 2 * HoldOn::rows + k % 2]; });
    return {supply_ ? Csr{} : backend_.assembly().assemble(std::move(members_), numbering()), std::move(means)};
  }

  /// The number of each node's cube, and how many there are.
  Index find_cubes(double side, Buffer<Vertex> &cubes)
  {
    const Points nodes = nodes_;
    const Frame frame = holds_.frame;
    const Buffer<std::uint64_t> key_buffer(backend_, nodes.size);
    const Buffer<Vertex> order_buffer(backend_, nodes.size);
    std::uint64_t *keys = key_buffer.data();
    Vertex *order = order_buffer.data();
    Vertex *numbers = cubes.data();
    const Range1D range = Range1D(nodes.size).costing(5);
    parallel_for(exec_, "find cubes", range, [=] RBFMAP_KERNEL(Index i) {
      keys[i] = cube_of(frame(nodes[i]), side);
      order[i] = static_cast<Vertex>(i);
    });
    backend_.sort(keys, order, nodes.size, 63);
    const Buffer<Vertex> sums = prefix_sums<Vertex>(
        backend_, exec_, nodes.size, [=] RBFMAP_KERNEL(Index i) { return i == 0 || keys[i] != keys[i - 1]; });
    const Vertex *heads = sums.data();
    parallel_for(exec_, "number cubes", range, [=] RBFMAP_KERNEL(Index i) { numbers[order[i]] = heads[i + 1] - 1; });
    return sums.read(nodes.size);
  }

  /// The first has each node by itself.
  const LumpLevel &add_level()
  {
    const Points nodes = nodes_;
    const Frame frame = holds_.frame;
    Buffer<Vertex> cube_buffer(backend_, nodes.size);
    Vertex *cubes = cube_buffer.data();
    parallel_for(exec_, "number nodes", Range1D(nodes.size),
                 [=] RBFMAP_KERNEL(Index i) { cubes[i] = static_cast<Vertex>(i); });
    const auto count_at = [&](double side) { return find_cubes(side, cube_buffer); };
    const Index count = levels_.empty() ? nodes.size : widen_cubes(side_, levels_.back().lumps.size(), count_at);
    const Groups groups = backend_.fields().group(cube_buffer, count);
    const Vertex *offsets = groups.offsets.data();
    const Vertex *members = groups.members.data();
    Buffer<Lump> lump_buffer = sum_by<Lump>(backend_, exec_, groups, [=] RBFMAP_KERNEL(Index i) {
      const Point d = frame.per_unit * (nodes[i] - nodes[members[offsets[cubes[i]]]]);
      return Lump{1, d, Symmetric::square_of(d)};
    });
    Lump *lumps = lump_buffer.data();
    const PointBuffer centre_buffer(backend_, count);
    const MutablePoints centres = centre_buffer.mutable_view();
    parallel_for(exec_, "centre lumps", Range1D(count).costing(10), [=] RBFMAP_KERNEL(Index i) {
      const Point mean = (1 / lumps[i].count) * lumps[i].centre;
      lumps[i].covariance = lumps[i].covariance.scaled(1 / lumps[i].count) + Symmetric::square_of(mean).scaled(-1);
      centres.set(i, lumps[i].centre = frame(nodes[members[offsets[i]]]) + mean);
    });
    const Index first = std::exchange(lumps_, lumps_ + count);
    const EntryKeys keys_of = numbering();
    const Terms &terms = members_.emplace_back(backend_, nodes.size);
    std::uint64_t *keys = terms.keys.data();
    double *values = terms.values.data();
    parallel_for(exec_, "list lumps' nodes", Range1D(nodes.size).costing(5), [=] RBFMAP_KERNEL(Index k) {
      keys[k] = keys_of(first + cubes[members[k]], members[k]);
      values[k] = 1 / lumps[cubes[members[k]]].count;
    });
    return levels_.emplace_back(LumpLevel{backend_.trees().build(centre_buffer.view()), std::move(lump_buffer), first});
  }

  const LumpLevel &take_level()
  {
    Buffer<Lump> buffer = supply_();
    const Lump *lumps = buffer.data();
    const PointBuffer centre_buffer(backend_, buffer.size());
    const MutablePoints centres = centre_buffer.mutable_view();
    parallel_for(exec_, "place lumps", Range1D(buffer.size()),
                 [=] RBFMAP_KERNEL(Index i) { centres.set(i, lumps[i].centre); });
    const Index first = std::exchange(lumps_, lumps_ + buffer.size());
    return levels_.emplace_back(LumpLevel{backend_.trees().build(centre_buffer.view()), std::move(buffer), first});
  }

private:
  [[nodiscard]] EntryKeys numbering() const { return {lumps_, nodes_.size}; }

  Backend &backend_;
  const Executor &exec_;
  Points nodes_;
  const LumpSupply &supply_;
  Holds &holds_;
  std::deque<LumpLevel> levels_;
  std::vector<Terms> members_;
  Index lumps_ = 0;
  double side_ = 0;
};

} // namespace rbfmap::kernels
