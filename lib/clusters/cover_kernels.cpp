// Seeds are added in rounds. Each run of consecutive points in a tree proposes one that is still uncovered; a proposal
// is accepted unless one of higher priority covers it. Priorities are a fixed function of the position, so the result
// does not depend on the order in which threads run.

#include "clusters/claims.hpp"
#include "clusters/clusters.hpp"
#include "clusters/cover_rows.hpp"
#include "clusters/growth.hpp"
#include "clusters/neighborhood.hpp"

#include <algorithm>
#include <bit>

namespace rbfmap::kernels
{
namespace
{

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
  Coverer(Backend &backend, const Executor &exec, const Tree &centres, Points sites, const Anchors *anchors,
          ClusterOptions options)
      : backend_(backend), exec_(exec), centres_(centres), sites_(sites), anchors_(anchors), options_(options),
        claims_(Buffer<Claim>::zeros(backend, sites.size))
  {
  }

  Cover run(const Cover &start)
  {
    claim(start, nullptr, options_.start_margin);
    // One cluster may hold any number of sites. Starting with a few proposals keeps many from claiming them all.
    Index most = options_.rule == Rule::All ? 1 : anchors_ == nullptr ? sites_.size : 512;
    for (Buffer<Vertex> seeds; !(seeds = propose_seeds(most)).empty(); most = min(8 * most, sites_.size)) {
      Cover accepted = decide(seeds);
      claim(accepted, nullptr);
      rounds_.push_back(std::move(accepted));
    }

    Index count = start.charts.size();
    for (const Cover &round : rounds_) {
      count += round.charts.size();
    }
    Cover all = make_cover(count);
    count = 0;
    const auto append = [&](const Cover &part) {
      backend_.copy(all.charts.data() + count, part.charts.data(), part.charts.size() * sizeof(Chart));
      backend_.copy(all.centres.data() + count * all.size, part.centres.data(), part.centres.size() * sizeof(Vertex));
      count += part.charts.size();
    };
    append(start);
    std::ranges::for_each(rounds_, append);
    rounds_.clear();
    const bool is_mostly_new = count > 2 * start.charts.size();
    return is_mostly_new ? sort_by_place(all) : std::move(all);
  }

  /// Each round has swept the whole mesh. In the tree's order, a cluster finds most of its points in the cache, which
  /// saves a CPU's map of a 3-vector a seventh of its time.
  Cover sort_by_place(const Cover &cover)
  {
    const Index count = cover.charts.size();
    const Index size = cover.size;
    const Buffer<std::uint64_t> buffer(backend_, count);
    const Buffer<Vertex> order = backend_.fields().count_up(count);
    const Vertex *lists = cover.centres.data();
    std::uint64_t *keys = buffer.data();
    parallel_for(exec_, "place clusters", Range1D(count), [=] RBFMAP_KERNEL(Index i) { keys[i] = lists[i * size]; });
    backend_.sort(keys, order.data(), count, std::bit_width(static_cast<std::uint64_t>(centres_.size())));
    return pick_clusters(backend_, exec_, order, cover.charts.data(), cover.centres.data(), cover.size);
  }

  Cover make_cover(Index count)
  {
    return {options_.volume_size, {backend_, count}, {backend_, count * options_.volume_size}};
  }

  void claim(const Cover &cover, const Vertex *seeds, double margin = 1)
  {
    claim_points(exec_, {backend_, exec_, cover, centres_.points.view(), sites_, anchors_},
                 {options_.overlap, margin, static_cast<int>(rounds_.size()), seeds}, claims_.data());
  }

  Buffer<Vertex> propose_seeds(Index most)
  {
    const Points points = sites_;
    const Claim *claims = claims_.data();
    // Runs of half this length save a GPU a twentieth of the set-up, but leave less overlap and less even loads.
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

  void grow(const Buffer<Vertex> &proposals, const Cover &cover)
  {
    const ClusterOptions options = options_;
    const Index size = options.volume_size;
    const Points points = centres_.points.view();
    const Points sites = sites_;
    const Vertex *anchors = anchors_ != nullptr ? anchors_->of_site.data() : nullptr;
    const Vertex *seeds = proposals.data();
    const Buffer<CellMetric> metric_buffer(backend_, proposals.size());
    const Buffer<int> count_buffer(backend_, proposals.size());
    CellMetric *metrics = metric_buffer.data();
    int *counts = count_buffer.data();
    Chart *charts = cover.charts.data();
    Vertex *lists = cover.centres.data();
    const auto anchor = [=] RBFMAP_KERNEL(Index i) { return anchors != nullptr ? anchors[seeds[i]] : seeds[i]; };
    const Range1D range = Range1D(proposals.size()).costing(30 * size);
    parallel_for(exec_, "measure cells", range, [=] RBFMAP_KERNEL(Index i) {
      metrics[i] = CellMetric::at(points, options.edges, sites[seeds[i]], anchor(i));
    });
    const TeamRange teams{proposals.size(), Growth::scratch(options.volume_size), 32, 150 * size};
    parallel_for(exec_, "grow clusters", teams, [=] RBFMAP_KERNEL(Team & team) {
      const Index i = team.index();
      const int wanted = metrics[i].dimension == 3 ? options.volume_size : options.size;
      const int count = Growth(team, points, options.edges, metrics[i], wanted).grow(anchor(i), lists + i * size);
      Team::single([&] { counts[i] = count; });
    });
    parallel_for(exec_, "fit grown clusters", range, [=] RBFMAP_KERNEL(Index i) {
      charts[i] = fit_grown(points, metrics[i], sites[seeds[i]], lists + i * size, counts[i], options.volume_size);
    });
  }

  void search(const Buffer<Vertex> &proposals, const Cover &cover)
  {
    const ClusterOptions options = options_;
    const Index size = options.volume_size;
    const Buffer<double> large_heaps(backend_, size > local_heap ? proposals.size() * size : 0);
    const TreeView tree = centres_.view();
    const Points sites = sites_;
    const Vertex *anchors = anchors_ != nullptr ? anchors_->of_site.data() : nullptr;
    const Vertex *opposites = anchors_ != nullptr ? anchors_->opposites.data() : nullptr;
    const Vertex *seeds = proposals.data();
    Chart *charts = cover.charts.data();
    Vertex *lists = cover.centres.data();
    double *heaps = large_heaps.data();
    parallel_for(
        exec_, "find cluster centres", Range1D(proposals.size()).costing(150 * size), [=] RBFMAP_KERNEL(Index i) {
          const Vertex anchor = anchors != nullptr ? anchors[seeds[i]] : seeds[i];
          charts[i] = Neighborhood(tree, options, sites[seeds[i]], anchor, anchors != nullptr ? opposites[anchor] : -1,
                                   lists + i * size, heaps != nullptr ? heaps + i * size : nullptr)
                          .find();
        });
  }

  Cover find_clusters(const Buffer<Vertex> &seeds)
  {
    Cover found = make_cover(seeds.size());
    options_.edges.around != nullptr ? grow(seeds, found) : search(seeds, found);
    return found;
  }

  /// A late round of a few seeds takes a GPU as long as a full one. So once it can find the clusters of all uncovered
  /// points at a time, it does, and the later rounds look theirs up.
  void look_ahead(Index seeds)
  {
    const Index abreast = Index{512} * exec_.multiprocessors; // threads of 128 registers each; none on a CPU
    // A growing cluster occupies a warp, but only for an eighth of a searching thread's time.
    const Index most = abreast / (options_.edges.around != nullptr ? 4 : 1);
    if (seeds > most || options_.rule == Rule::All || options_.volume_size > local_heap) {
      return;
    }
    const Claim *claims = claims_.data();
    Buffer<Vertex> left =
        select(backend_, exec_, sites_.size, [=] RBFMAP_KERNEL(Index i) { return claims[i] != covered; });
    if (left.size() <= most) {
      of_left_ = find_clusters(left);
      left_ = std::move(left);
    }
  }

  Cover look_up(const Buffer<Vertex> &proposals)
  {
    const Buffer<Vertex> buffer(backend_, proposals.size());
    const Vertex *seeds = proposals.data();
    const Vertex *left = left_.data();
    const Index count = left_.size();
    Vertex *rows = buffer.data();
    parallel_for(exec_, "look up seeds", Range1D(buffer.size()),
                 [=] RBFMAP_KERNEL(Index i) { rows[i] = static_cast<Vertex>(lower_bound(left, count, seeds[i])); });
    return pick_clusters(backend_, exec_, buffer, of_left_.charts.data(), of_left_.centres.data(), of_left_.size);
  }

  /// Finds each seed's cluster, and returns those that are accepted.
  Cover decide(const Buffer<Vertex> &proposals)
  {
    if (left_.empty()) {
      look_ahead(proposals.size());
    }
    const Cover proposed = left_.empty() ? find_clusters(proposals) : look_up(proposals);
    const Vertex *seeds = proposals.data();
    claim(proposed, seeds);

    const auto round = static_cast<int>(rounds_.size());
    Claim *claims = claims_.data();
    const Buffer<Vertex> chosen = select(backend_, exec_, proposals.size(), [=] RBFMAP_KERNEL(Index i) {
      return claims[seeds[i]] == priority(round, seeds[i]);
    });
    parallel_for(exec_, "cover seeds", Subset<Vertex>{chosen.data(), chosen.size()},
                 [=] RBFMAP_KERNEL(Index i) { claims[seeds[i]] = covered; });
    return pick_clusters(backend_, exec_, chosen, proposed.charts.data(), proposed.centres.data(), proposed.size);
  }

private:
  Backend &backend_;
  const Executor &exec_;
  const Tree &centres_;
  Points sites_;
  const Anchors *anchors_;
  ClusterOptions options_;
  Buffer<Claim> claims_;
  std::vector<Cover> rounds_;
  Buffer<Vertex> left_; ///< the points that were uncovered when it looked ahead
  Cover of_left_;
};

} // namespace

Cover Clusters::cover(const Tree &centres, Points sites, const Anchors *anchors, ClusterOptions options,
                      const Cover &start)
{
  return Coverer(backend_, exec_, centres, sites, anchors, options).run(start);
}

RBFMAP_PROVIDE(clusters, Clusters)

} // namespace rbfmap::kernels
