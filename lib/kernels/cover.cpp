// Seeds are added in rounds. Each run of consecutive points in a tree proposes one that is still uncovered; a proposal
// is accepted unless one of higher priority covers it. Priorities are a fixed function of the position, so the result
// does not depend on the order in which threads run.

#include "base/hash.hpp"
#include "kernels/clusters.hpp"
#include "kernels/select.hpp"
#include "kernels/tree_search.hpp"

#include <bit>
#include <limits>

namespace rbfmap::kernels
{
namespace
{

/// A ball's radius over the distance to its cluster's farthest centre. Sites beyond it would get the least accurate
/// values, at weights too small to be worth their rows.
constexpr double ball_radius = 0.88;

/// Per point: `covered`, or the highest priority that has claimed it. Later rounds outrank earlier ones.
using Claim = std::uint64_t;
constexpr Claim covered = ~Claim{0};

RBFMAP_INLINE Claim priority(int round, Vertex point)
{
  return Claim(round + 1) << 32 | scramble(point);
}

struct Round {
  Buffer<Ball> balls;
  Buffer<Vertex> centres;
  Buffer<Vertex> accepted;
};

/// Raises the claims on the points that a ball is trusted to cover.
struct Claimer {
  TreeView points;
  Claim *claims;
  double trusted; ///< as a part of the ball's radius
  int listed;     ///< if not 0, the points are the centres, and a ball's list of them spares the search

  RBFMAP_KERNEL void operator()(const Ball &ball, const Vertex *centres, Claim claim) const
  {
    const double bound = trusted * trusted * ball.radius * ball.radius;
    if (listed == 0) {
      visit_within(points, ball.seed, bound, [&](Vertex point, double) { atomic_max(claims + point, claim); });
    }
    for (int j = 0; j < listed; ++j) {
      if (squared_distance(points.points[centres[j]], ball.seed) < bound) {
        atomic_max(claims + centres[j], claim);
      }
    }
  }
};

/// The uncovered point of a run that is nearest to the mean of those, or -1.
RBFMAP_INLINE Vertex propose(Points points, const Claim *claims, Index begin, Index end)
{
  Point sum;
  int count = 0;
  for (Index i = begin; i < end; ++i) {
    if (claims[i] != covered) {
      sum = sum + (points[i] - points[begin]);
      ++count;
    }
  }
  Neighbor best;
  for (Index i = begin; count > 0 && i < end; ++i) {
    const double r2 = squared_distance(points[i] - points[begin], (1.0 / count) * sum);
    if (claims[i] != covered && r2 < best.squared_distance) {
      best = {static_cast<Vertex>(i), r2};
    }
  }
  return best.point;
}

class Coverer
{
public:
  Coverer(Backend &backend, const Executor &exec, const Tree &centres, CoverOptions options, const Cover &start)
      : backend_(backend), exec_(exec), centres_(centres), options_(options), start_(start)
  {
  }

  /// Adds rounds until the balls cover the tree's points.
  void cover(const Tree &tree)
  {
    const auto claims = Buffer<Claim>::zeros(backend_, tree.size());
    const Claimer claimer{tree.view(), claims.data(), 1 / (1 + options_.overlap),
                          &tree == &centres_ ? options_.size : 0};
    const int size = options_.size;
    const Ball *balls = start_.balls.data();
    const Vertex *lists = start_.centres.data();
    parallel_for(exec_, "mark covered", Range1D(start_.balls.size()).costing(15 * size),
                 [=] RBFMAP_KERNEL(Index i) { claimer(balls[i], lists + i * size, covered); });
    // One ball may hold any number of sites. Starting with a few proposals keeps many from claiming them all.
    Index most = claimer.listed > 0 ? tree.size() : 64;
    for (Buffer<Vertex> seeds; !(seeds = proposals(claimer, most)).empty(); most = min(8 * most, tree.size())) {
      rounds_.push_back(decide(claimer, seeds));
      mark(claimer, rounds_.back());
    }
  }

  Buffer<Vertex> proposals(const Claimer &claimer, Index most)
  {
    const Points points = claimer.points.points;
    const Claim *claims = claimer.claims;
    const auto length = static_cast<Index>(std::bit_floor(static_cast<unsigned>(options_.size)));
    const Buffer<Vertex> buffer(backend_, divide_up(points.size, length));
    Vertex *proposed = buffer.data();
    parallel_for(exec_, "propose seeds", Range1D(buffer.size()).costing(3 * length), [=] RBFMAP_KERNEL(Index run) {
      proposed[run] = propose(points, claims, run * length, min((run + 1) * length, points.size));
    });
    const Buffer<Vertex> all =
        select(backend_, exec_, buffer.size(), [=] RBFMAP_KERNEL(Index i) { return proposed[i] >= 0; });
    Buffer<Vertex> result(backend_, min(all.size(), most));
    const Vertex *runs = all.data();
    Vertex *seeds = result.data();
    const Index offered = all.size();
    const Index taken = result.size();
    parallel_for(exec_, "take seeds", Range1D(taken).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { seeds[i] = proposed[runs[i * offered / taken]]; });
    return result;
  }

  Round decide(const Claimer &claimer, const Buffer<Vertex> &proposals)
  {
    const int size = options_.size;
    const int number = static_cast<int>(rounds_.size());
    const Index count = proposals.size();
    Round round{{backend_, count}, {backend_, count * size}, {}};
    const Buffer<double> large_heaps(backend_, size > local_heap ? count * size : 0);
    const TreeView centres = centres_.view();
    const Vertex *seeds = proposals.data();
    Ball *balls = round.balls.data();
    Vertex *lists = round.centres.data();
    double *heaps = large_heaps.data();
    parallel_for(exec_, "find cluster centres", Range1D(count).costing(80 * size), [=] RBFMAP_KERNEL(Index i) {
      const Point seed = claimer.points.points[seeds[i]];
      Vertex *list = lists + i * size;
      double farthest = 0;
      fill_list(list, heaps, i, size, [&](NeighborHeap &heap) { farthest = heap.search(centres, seed); });
      balls[i] = {seed, ball_radius * std::sqrt(farthest)};
      claimer(balls[i], list, priority(number, seeds[i]));
    });
    round.accepted = select(backend_, exec_, count, [=] RBFMAP_KERNEL(Index i) {
      return claimer.claims[seeds[i]] == priority(number, seeds[i]);
    });
    return round;
  }

  void mark(const Claimer &claimer, const Round &round)
  {
    const int size = options_.size;
    const Ball *balls = round.balls.data();
    const Vertex *lists = round.centres.data();
    parallel_for(exec_, "mark covered", Subset<Vertex>{round.accepted.data(), round.accepted.size(), 15 * size},
                 [=] RBFMAP_KERNEL(Index i) { claimer(balls[i], lists + i * size, covered); });
  }

  [[nodiscard]] Cover result() const
  {
    const int size = options_.size;
    Index count = start_.balls.size();
    for (const Round &round : rounds_) {
      count += round.accepted.size();
    }
    Cover cover{size, {backend_, count}, {backend_, count * size}};
    count = start_.balls.size();
    backend_.copy(cover.balls.data(), start_.balls.data(), count * sizeof(Ball));
    backend_.copy(cover.centres.data(), start_.centres.data(), count * size * sizeof(Vertex));
    for (const Round &round : rounds_) {
      copy_rows(exec_, round.accepted, round.balls.data(), 1, cover.balls.data() + count, 1);
      copy_rows(exec_, round.accepted, round.centres.data(), size, cover.centres.data() + count * size, size);
      count += round.accepted.size();
    }
    return cover;
  }

private:
  Backend &backend_;
  const Executor &exec_;
  const Tree &centres_;
  CoverOptions options_;
  const Cover &start_;
  std::vector<Round> rounds_;
};

} // namespace

Cover Clusters::cover(const Tree &centres, const Tree &points, CoverOptions options, const Cover &start)
{
  if (centres.size() < 2 * Index{options.size}) {
    const Ball everything{{}, infinity};
    Cover cover{static_cast<int>(centres.size()), {backend_, std::span(&everything, 1)}, {backend_, centres.size()}};
    Vertex *list = cover.centres.data();
    parallel_for(exec_, "list centres", Range1D(cover.size),
                 [=] RBFMAP_KERNEL(Index i) { list[i] = static_cast<Vertex>(i); });
    return cover;
  }
  Coverer coverer(backend_, exec_, centres, options, start);
  coverer.cover(points);
  return coverer.result();
}

Slots Clusters::find_slots(const Cover &cover, const Tree &sites)
{
  const TreeView tree = sites.view();
  const Ball *balls = cover.balls.data();
  const Range1D range = Range1D(cover.balls.size()).costing(20 * cover.size);
  const Buffer<Vertex> count_buffer(backend_, range.size());
  Vertex *counts = count_buffer.data();
  parallel_for(exec_, "count slots", range, [=] RBFMAP_KERNEL(Index i) {
    Vertex count = 0;
    visit_within(tree, balls[i].seed, balls[i].radius * balls[i].radius, [&](Vertex, double) { ++count; });
    counts[i] = count;
  });
  const auto count_of = [=] RBFMAP_KERNEL(Index i) { return Index{counts[i]}; };
  const Index total = parallel_reduce(exec_, "total slots", Range1D(range.size()), Index{0}, count_of, Sum{});
  if (2 * max(total, cover.centres.size()) >= std::numeric_limits<Vertex>::max()) {
    throw Error(ErrorCode::InvalidInput, "The clusters hold more than a billion vertices in all, which is the limit. "
                                         "Map the meshes in parts, or lower relative-overlap.");
  }

  Slots slots{prefix_sums<Vertex>(backend_, exec_, range.size(), count_of),
              {backend_, total},
              {backend_, total},
              {},
              {backend_, sites.size()}};
  const Vertex *first = slots.first.data();
  Vertex *slot_sites = slots.sites.data();
  double *weights = slots.weights.data();
  parallel_for(exec_, "fill slots", range, [=] RBFMAP_KERNEL(Index i) {
    // The two searches may round differently, so this one leaves the sites on the rim out, and their slots idle.
    const Radial<BasisFunction::CompactPolynomialC2> weight(balls[i].radius);
    const Vertex end = first[i + 1];
    Vertex slot = first[i];
    Vertex last = 0;
    visit_within(tree, balls[i].seed, (1 + 1e-12) * balls[i].radius * balls[i].radius, [&](Vertex site, double r2) {
      if (r2 < (1 - 1e-12) * balls[i].radius * balls[i].radius) {
        slot_sites[slot] = site;
        weights[slot++] = weight(r2);
      }
      last = site;
    });
    for (; slot < end; ++slot) {
      slot_sites[slot] = last;
      weights[slot] = 0;
    }
  });

  slots.by_site = backend_.fields().group(slots.sites, sites.size());
  const Vertex *offsets = slots.by_site.offsets.data();
  const Vertex *members = slots.by_site.members.data();
  double *totals = slots.totals.data();
  parallel_for(exec_, "normalise weights", Range1D(sites.size()).costing(20), [=] RBFMAP_KERNEL(Index site) {
    double sum = 0;
    for (Vertex k = offsets[site]; k < offsets[site + 1]; ++k) {
      sum += weights[members[k]];
    }
    totals[site] = sum;
    for (Vertex k = offsets[site]; k < offsets[site + 1] && sum > 0; ++k) {
      weights[members[k]] /= sum;
    }
  });
  return slots;
}

std::shared_ptr<ClusterKernels> make_clusters(Backend &backend, const Executor &exec)
{
  return std::make_shared<Clusters>(backend, exec);
}

} // namespace rbfmap::kernels
