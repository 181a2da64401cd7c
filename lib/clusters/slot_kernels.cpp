#include "clusters/claims.hpp"
#include "clusters/clusters.hpp"
#include "clusters/cover_rows.hpp"
#include "clusters/neighborhood.hpp"

#include <limits>

namespace rbfmap::kernels
{

Anchors Clusters::find_anchors(const Tree &centres, Points sites, const Anchors &known)
{
  Anchors anchors{{backend_, sites.size}, {}, {backend_, centres.size()}};
  const TreeView tree = centres.view();
  Vertex *nearest = anchors.of_site.data();
  Vertex *opposites = anchors.opposites.data();
  const Index first = known.of_site.size();
  const Vertex *earlier = known.opposites.data();
  backend_.copy(nearest, known.of_site.data(), first * sizeof(Vertex));
  parallel_for(exec_, "start opposites", Range1D(centres.size()),
               [=] RBFMAP_KERNEL(Index i) { opposites[i] = earlier != nullptr ? earlier[i] : -1; });
  parallel_for(exec_, "find anchors", Range1D(sites.size - first).costing(300), [=] RBFMAP_KERNEL(Index k) {
    const Index i = first + k;
    const Neighbor anchor = find_near(tree, sites[i]);
    nearest[i] = anchor.point;
    // A site within a sixth of its anchor's leaf is within about a spacing, so a cluster holds both its sides anyway.
    if (36 * anchor.squared_distance >
        tree.boxes[tree.first_leaf + anchor.point / TreeView::leaf_size].squared_diagonal()) {
      // This step finds the other side if the site is at least a fifth of the way there.
      atomic_max(opposites + anchor.point, take_step(tree, anchor.point, 2.5 * (sites[i] - tree.points[anchor.point])));
    }
  });
  return anchors;
}

void claim_points(const Executor &exec, const Visits &visits, Claiming how, Claim *claims)
{
  const Membership membership = visits.membership;
  parallel_for(exec, "claim points", visits.range, [=] RBFMAP_KERNEL(Index visit) {
    const auto claim_of = [&](Index cluster) {
      return how.seeds != nullptr ? priority(how.round, how.seeds[cluster]) : covered;
    };
    const auto would_raise = [&](Index cluster, Vertex point) { return peek(claims + point) < claim_of(cluster); };
    membership.visit(visit, would_raise, [&](Index cluster, Vertex point, Place place) {
      if (place.is_covered(how.overlap, how.margin) || (how.seeds != nullptr && point == how.seeds[cluster])) {
        atomic_max(claims + point, claim_of(cluster));
      }
    });
  });
}

Slots Clusters::find_slots(const Cover &cover, Points centres, Points sites, const Anchors &anchors, Slight slight)
{
  const Visits visits(backend_, exec_, cover, centres, sites, &anchors);
  const Membership membership = visits.membership;
  const auto count_of = [=] RBFMAP_KERNEL(Index visit) { return membership.count_sites(visit); };
  const Index total = parallel_reduce(exec_, "total sites", visits.range.costing(5), Index{0}, count_of, Sum{});
  if (2 * max(total, cover.centres.size()) >= std::numeric_limits<Vertex>::max()) {
    throw Error(ErrorCode::InvalidInput, "The clusters hold more than a billion vertices in all, which is the limit. "
                                         "Map the meshes in parts, or lower relative-overlap.");
  }

  // Each site that a cluster's centres anchor is a candidate.
  const Buffer<Vertex> visit_sums = prefix_sums<Vertex>(backend_, exec_, visits.range.size(), count_of);
  const Buffer<Vertex> site_buffer(backend_, total);
  const Buffer<double> weight_buffer(backend_, total);
  const auto least_buffer = Buffer<double>::zeros(backend_, sites.size);
  const Vertex *first_candidates = visit_sums.data();
  Vertex *candidates = site_buffer.data();
  double *offered = weight_buffer.data();
  double *least = least_buffer.data();
  parallel_for(exec_, "weigh sites", visits.range, [=] RBFMAP_KERNEL(Index visit) {
    Vertex next = first_candidates[visit];
    membership.visit(visit, [&](Index cluster, Vertex site, Place place) {
      candidates[next] = site;
      offered[next] = place.has_weight() ? place.weight() : 0;
      atomic_max(least + site, (membership.charts[cluster].dimensions < 3 ? slight.on_surfaces : slight.in_volumes) *
                                   offered[next++]);
    });
  });
  const auto excess = [=] RBFMAP_KERNEL(Index k) { return offered[k] - least[candidates[k]]; };
  const Buffer<Vertex> sums =
      prefix_sums<Vertex>(backend_, exec_, total, [=] RBFMAP_KERNEL(Index k) { return excess(k) > 0; });
  const Index count = sums.read(total);
  Slots slots{{backend_, cover.charts.size() + 1}, {backend_, count}, {backend_, count}, {}, {backend_, sites.size}};
  const Vertex *before = sums.data();
  Vertex *first = slots.first.data();
  Vertex *slot_sites = slots.sites.data();
  double *weights = slots.weights.data();
  parallel_for(exec_, "first slots", Range1D(slots.first.size()),
               [=] RBFMAP_KERNEL(Index i) { first[i] = before[first_candidates[membership.first_visit(i)]]; });
  parallel_for(exec_, "fill slots", Range1D(total).costing(4), [=] RBFMAP_KERNEL(Index k) {
    if (before[k + 1] > before[k]) {
      slot_sites[before[k]] = candidates[k];
      weights[before[k]] = excess(k) * (excess(k) / offered[k]); // which fades smoothly
    }
  });

  slots.by_site = backend_.fields().group(slots.sites, sites.size);
  const Vertex *offsets = slots.by_site.offsets.data();
  const Vertex *members = slots.by_site.members.data();
  double *totals = slots.totals.data();
  parallel_for(exec_, "normalise weights", Range1D(sites.size).costing(20), [=] RBFMAP_KERNEL(Index site) {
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

Buffer<Vertex> Clusters::choose_homes(const Cover &cover, Points centres, int times)
{
  const Visits visits(backend_, exec_, cover, centres, centres, nullptr);
  const Membership membership = visits.membership;
  const auto buffer = Buffer<std::uint64_t>::zeros(backend_, centres.size);
  std::uint64_t *best = buffer.data();
  parallel_for(exec_, "choose homes", visits.range, [=] RBFMAP_KERNEL(Index visit) {
    membership.visit(visit, [&](Index cluster, Vertex centre, Place place) {
      atomic_max(best + centre, static_cast<std::uint64_t>(1 + 0x1p30 / (1 + place.distance)) << 32 | cluster);
    });
  });
  Buffer<Vertex> result(backend_, centres.size * times);
  Vertex *homes = result.data();
  parallel_for(exec_, "list homes", Range1D(result.size()),
               [=] RBFMAP_KERNEL(Index row) { homes[row] = static_cast<Vertex>(best[row / times] & UINT32_MAX); });
  return result;
}

void Clusters::round_weights(const Slots &slots)
{
  const Vertex *offsets = slots.by_site.offsets.data();
  const Vertex *members = slots.by_site.members.data();
  double *weights = slots.weights.data();
  parallel_for(exec_, "round weights", Range1D(slots.by_site.size()).costing(20), [=] RBFMAP_KERNEL(Index site) {
    // Each weight is the difference of two rounded running sums.
    constexpr double steps = 0x1p24;
    double sum = 0;
    double rounded = 0;
    for (Vertex k = offsets[site]; k < offsets[site + 1]; ++k) {
      sum += weights[members[k]];
      weights[members[k]] = std::rint(sum * steps) / steps - rounded;
      rounded += weights[members[k]];
    }
  });
}

Cover Clusters::keep_near(const Cover &cover, Points centres, Points sites, const Anchors &anchors)
{
  // Where both meshes are equally fine, this keeps nearly every cluster among the sites, and few beside them.
  constexpr double near = 0.45;
  const Visits visits(backend_, exec_, cover, centres, sites, &anchors);
  const Membership membership = visits.membership;
  const auto flags = Buffer<Vertex>::zeros(backend_, cover.charts.size());
  Vertex *kept = flags.data();
  parallel_for(exec_, "find clusters with sites", visits.range, [=] RBFMAP_KERNEL(Index visit) {
    membership.visit(
        visit, [&](Index cluster, Vertex, Place place) { atomic_max(kept + cluster, place.distance < near ? 1 : 0); });
  });
  const Buffer<Vertex> chosen = select(backend_, exec_, flags.size(), [=] RBFMAP_KERNEL(Index i) { return kept[i]; });
  return pick_clusters(backend_, exec_, chosen, cover.charts.data(), cover.centres.data(), cover.size);
}

Buffer<Ball> Clusters::find_reach(const Cover &cover, Points centres, Points sites, const Anchors &anchors)
{
  const Visits visits(backend_, exec_, cover, centres, sites, &anchors);
  const Membership membership = visits.membership;
  Buffer<Ball> result(backend_, cover.charts.size());
  Ball *balls = result.data();
  const auto gap_buffer = Buffer<double>::zeros(backend_, result.size());
  double *gaps = gap_buffer.data();
  parallel_for(exec_, "find gaps of clusters", visits.range, [=] RBFMAP_KERNEL(Index visit) {
    membership.visit(visit, [&](Index cluster, Vertex site, Place) {
      const Chart &chart = membership.charts[cluster];
      const Point u = chart.local(sites[site]);
      atomic_max(gaps + cluster, chart.length_of(u - chart.foot(u)));
    });
  });
  parallel_for(exec_, "find reach of clusters", Range1D(result.size()).costing(10), [=] RBFMAP_KERNEL(Index i) {
    const Chart &chart = membership.charts[i];
    balls[i] = {chart.origin + chart.global(times(chart.units, chart.middle)),
                chart.per_radius > 0 ? ball_radius * chart.size() / chart.per_radius + gaps[i] : infinity};
  });
  return result;
}

} // namespace rbfmap::kernels
