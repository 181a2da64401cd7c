#include "cells/overlap_kernels.hpp"
#include "cells/clipper.hpp"
#include "cells/coverage.hpp"
#include "cells/pair_lists.hpp"

namespace rbfmap::kernels
{
namespace
{

/// See coverage.hpp.
struct FacetParts {
  FacetsView mesh;
  Index size;
  Index elements;
  Index items;
  double largest; ///< of the facets' sizes
  Ownership owners;

  [[nodiscard]] RBFMAP_KERNEL Index element_of(Index i) const { return mesh.facets[i].element; }
  [[nodiscard]] RBFMAP_KERNEL Index first(Index e) const { return mesh.first[e]; }
  [[nodiscard]] RBFMAP_KERNEL double measure(Index i) const { return mesh.facets[i].measure; }
  [[nodiscard]] RBFMAP_KERNEL double sign(Index i) const { return mesh.facets[i].sign; }

  template <class Visitor>
  RBFMAP_KERNEL void corners(Index i, const Visitor &visitor) const
  {
    for (int k = 0; k < mesh.facets[i].count; ++k) {
      visitor(mesh.facets[i].corners[k]);
    }
  }

  template <class Connect>
  RBFMAP_KERNEL void link(Index e, const Connect &connect) const
  {
    for (Index side = 4 * first(e); side < 4 * first(e + 1); ++side) {
      if (const Vertex other = mesh.smooth_neighbor(side / 4, static_cast<int>(side % 4)); other >= 0) {
        connect(element_of(other));
      }
    }
  }

  [[gnu::noinline]] [[nodiscard]] RBFMAP_KERNEL Vertex nearest(Point point, double distance) const
  {
    const double bound = distance + sagitta * largest;
    const Foot foot = find_foot(mesh, point, bound * bound, [](const Facet &) { return true; });
    return foot.facet >= 0 && length(foot.offset) <= distance + sagitta * mesh.facets[foot.facet].size()
               ? static_cast<Vertex>(foot.facet)
               : -1;
  }
};

/// Which of the target's facets a source's may overlap.
struct Candidates {
  const Facet *facets;
  FacetsView targets;
  const Contact *contacts;
  bool keeps_sides;

  [[nodiscard]] RBFMAP_KERNEL bool accepts(Index i, const Facet &other) const
  {
    const bool has_sign = keeps_sides || share_a_rule(targets.facets[contacts[i].facet], other);
    return faces_alike(facets[i], other, has_sign ? contacts[i].sign : 0);
  }

  [[gnu::noinline]] [[nodiscard]] RBFMAP_KERNEL Foot find(Index i, Point point, double bound) const
  {
    return find_foot(targets, point, bound, [&](const Facet &other) { return accepts(i, other); });
  }

  RBFMAP_KERNEL void operator()(Index i, CandidateList &list) const
  {
    const Facet &source = facets[i];
    const Contact &contact = contacts[i];
    if (contact.sign == 0) {
      return;
    }
    // The facet is moved onto the target. That may tilt or bend away from it by up to half its size.
    const int dimension = targets.dimension;
    const Point shift = across(targets.facets[contact.facet], dimension, contact.offset);
    const double size = source.size();
    const auto margin = [&](Point axis) {
      return 0.5 * (size * length(across(source, dimension, axis)) + min(length(shift), size));
    };
    const Point margins{margin({1, 0, 0}), margin({0, 1, 0}), margin({0, 0, 1})};
    const Box box = source.box();
    const Box moved = Box{box.low + shift, box.high + shift} + Box{box.low + contact.offset, box.high + contact.offset};
    // Fences need a margin as thin as the facets, so there its corners show how the target bends away.
    Point corners[4];
    double leeway = -1e-9 * size;
    for (int k = 0; k < source.count && targets.fences != nullptr; ++k) {
      corners[k] = source.corners[k] + shift;
      const Foot foot = find(i, source.corners[k], infinity);
      leeway =
          max(leeway, 2 * length(across(targets.facets[foot.facet], dimension, foot.offset) - shift) - 1e-9 * size);
    }
    const auto is_within_fences = [&](const Box &node) {
      return targets.fences == nullptr || beyond_fences(targets, node, corners, source.count) < leeway;
    };
    visit_boxes(targets.tree, targets.boxes, {moved.low - margins, moved.high + margins}, is_within_fences,
                [&](Vertex j) {
                  if (const Facet &other = targets.facets[targets.order[j]]; other.measure > 0 && accepts(i, other)) {
                    list(targets.order[j]);
                  }
                });
  }
};

/// The steps of one search.
struct Finder {
  Backend &backend;
  const Executor &exec;
  const Facets &source;
  const Facets &target;
  Contact *contacts;
  Candidates candidates;
  Overlaps result{};

  [[nodiscard]] Range1D pairs() const { return Range1D(result.sources.size()).costing(10); }

  [[nodiscard]] FacetParts parts_of(const Facets &mesh) const
  {
    const Facet *facets = mesh.facets.data();
    const auto size_of = [=] RBFMAP_KERNEL(Index i) { return facets[i].size(); };
    return {mesh.view(),
            mesh.size(),
            mesh.first.size() - 1,
            mesh.first.size() - 1,
            parallel_reduce(exec, "find the largest facet", Range1D(mesh.size()).costing(10), 0.0, size_of, Max{}),
            mesh.owners};
  }

  void find_pairs()
  {
    const Candidates search = candidates;
    Contact *own = contacts;
    result = list_pairs(backend, exec, source.size(), 150, search, [=] RBFMAP_KERNEL(Vertex i, Vertex number) {
      const Facet &facet = search.facets[i];
      const Facet &other = search.targets.facets[number];
      double sum = 0;
      Clipper clipper(facet, search.targets, number);
      clipper.visit([&](const Point *, double measure) { sum += measure; });
      sum = sum > least_piece * min(facet.measure, other.measure) ? sum : 0;
      // Coordinates in single precision leave a rim so ragged.
      if (sum > 0 && clipper.deepest_cut > 0 && clipper.deepest_cut > 1e-6 * min(facet.size(), other.size())) {
        atomic_max(&own[i].is_cut, 1);
      }
      return sum;
    });
  }

  /// Where the pieces of a facet add up to more than it has, some lie on members behind the skin, or stand on that.
  void drop_hidden_pieces()
  {
    const Candidates search = candidates;
    const Index *first = result.first.data();
    const Vertex *partners = result.targets.data();
    double *measures = result.measures.data();
    parallel_for(exec, "drop hidden pieces", Range1D(source.size()).costing(20), [=] RBFMAP_KERNEL(Index i) {
      const Facet &facet = search.facets[i];
      double sum = 0;
      for (Index pair = first[i]; pair < first[i + 1]; ++pair) {
        sum += measures[pair];
      }
      for (Index pair = first[i] + 1; pair < first[i + 1] && sum > 1.01 * facet.measure; ++pair) {
        const int dimension = search.targets.dimension;
        Point middle = facet.corners[0];
        Clipper(facet, search.targets, partners[pair]).visit([&](const Point *c, double measure) {
          middle =
              middle + (measure / measures[pair] / (dimension + 1)) * (c[0] + c[1] + (dimension == 2 ? c[2] : Point{}));
        });
        const double nearer =
            0.9 * length(offset_to(search.targets.facets[partners[pair]], dimension, middle)) - 1e-6 * facet.size();
        measures[pair] = nearer > 0 && search.find(i, middle, nearer * nearer).facet >= 0 ? 0 : measures[pair];
      }
    });
  }

  /// A target's facet takes no sheet that is several times as far as another. Within one sheet, heights differ by the
  /// facets' bulge; two skins that face apart have no such excuse. Returns whether it has dropped any.
  bool drop_far_sheets()
  {
    const Facet *facets = source.facets.data();
    const Facet *others = target.facets.data();
    const Contact *own = contacts;
    const Vertex *sources = result.sources.data();
    const Vertex *partners = result.targets.data();
    double *measures = result.measures.data();
    const Buffer<double> buffer(backend, 2 * target.size());
    double *nearest = buffer.data();
    backend.fields().multiply(infinity, nullptr, buffer.size(), nearest);
    const auto place = [=] RBFMAP_KERNEL(Index pair) {
      return 2 * Index{partners[pair]} + (faces_alike(facets[sources[pair]], others[partners[pair]], 1) ? 1 : 0);
    };
    parallel_for(exec, "find nearest sheets", pairs(), [=] RBFMAP_KERNEL(Index pair) {
      if (measures[pair] > 0) {
        atomic_min(nearest + place(pair), own[sources[pair]].height);
      }
    });
    target.owners.join(nearest, 2, [](double a, double b) { return min(a, b); });
    const auto drop = [=] RBFMAP_KERNEL(Index pair) {
      const double height = own[sources[pair]].height;
      const double alike = measures[pair] > 0 ? height - 3 * nearest[place(pair)] : 0;
      const double opposite = measures[pair] > 0 ? height - 3 * nearest[place(pair) ^ 1] : 0;
      const double bulge =
          max(alike, opposite) > 0 ? sagitta * (facets[sources[pair]].size() + others[partners[pair]].size()) : 0;
      const bool is_far = alike > 2 * bulge || opposite > 0.1 * bulge;
      measures[pair] = is_far ? 0 : measures[pair];
      return is_far ? 1 : 0;
    };
    return source.owners.any(parallel_reduce(exec, "drop far sheets", pairs(), 0, drop, Max{}) != 0);
  }

  /// The mean gap of the pieces, in which the near ones count most.
  [[nodiscard]] double find_usual_gap() const
  {
    const Contact *own = contacts;
    const Vertex *sources = result.sources.data();
    const double *measures = result.measures.data();
    const auto weigh = [=] RBFMAP_KERNEL(Index pair) {
      return (measures[pair] * own[sources[pair]].nearness) * Point{1, own[sources[pair]].height};
    };
    const Point sums = source.owners.sum(parallel_reduce(exec, "find the usual gap", pairs(), Point{}, weigh, Sum{}));
    return sums.x > 0 ? sums.y / sums.x : 0;
  }

  /// A gap may widen along a patch of facets that overlap the target. A patch that nowhere has the usual one is another
  /// wall, such as the casing beyond a blade's tip. Returns whether there is any.
  bool drop_far_patches(double gap)
  {
    const FacetsView sources = source.view();
    const Facet *others = target.facets.data();
    const Contact *own = contacts;
    const Index *first = result.first.data();
    double *measures = result.measures.data();
    enum State : std::uint8_t { Bare, Near, Far };
    const Flags buffer(backend, source.size());
    std::uint8_t *states = buffer.data();
    const Range1D facets = Range1D(source.size()).costing(20);
    const auto judge = [=] RBFMAP_KERNEL(Index i) {
      states[i] = Bare;
      for (Index pair = first[i]; pair < first[i + 1] && states[i] == Bare; ++pair) {
        if (measures[pair] > 0) {
          states[i] =
              is_usual_gap(own[i].height, gap, min(sources.facets[i].size(), others[own[i].facet].size())) ? Near : Far;
        }
      }
      return states[i] == Far ? 1 : 0;
    };
    const Ownership &owners = source.owners;
    if (!owners.any(parallel_reduce(exec, "judge gaps", facets, 0, judge, Max{}) != 0)) {
      return false;
    }
    // Item 0 stands for all that are near.
    const auto link = [=] RBFMAP_KERNEL(Index i, Connector & connect) {
      for (int k = 0; k < sources.facets[i].count && states[i] == Far; ++k) {
        if (const Vertex other = sources.smooth_neighbor(i, k); other >= 0 && states[other] != Bare) {
          connect(i + 1, states[other] == Near ? 0 : other + 1);
        }
      }
    };
    for (bool goes_on = true; goes_on;) { // from rank to rank
      owners.copy(states);
      const Buffer<Vertex> root_buffer = find_roots(backend, exec, source.size() + 1, facets, link);
      const Vertex *roots = root_buffer.data();
      const Index owned = owners.owned;
      const auto attach = [=] RBFMAP_KERNEL(Index i) {
        const bool is_attached = states[i] == Far && roots[i + 1] == 0 && sources.facets[i].element < owned;
        states[i] = is_attached ? std::uint8_t{Near} : states[i];
        return is_attached ? 1 : 0;
      };
      goes_on =
          owners.any(parallel_reduce(exec, "attach patches", facets, 0, attach, Max{}) != 0) && owners.is_shared();
    }
    const auto drop = [=] RBFMAP_KERNEL(Index i) {
      const bool is_apart = states[i] == Far && first[i + 1] > first[i] + 1; // a ghost has no pairs
      for (Index pair = first[i]; pair < first[i + 1] && is_apart; ++pair) {
        measures[pair] = 0;
      }
      return is_apart ? 1 : 0;
    };
    return owners.any(parallel_reduce(exec, "drop far patches", facets, 0, drop, Max{}) != 0);
  }
};

class OverlapWork final : public On<OverlapKernels>
{
public:
  using On::On;

  Overlaps find(Facets &source, const Facets &target, const Buffer<Contact> &buffer, OverlapRules rules) override
  {
    const Contact *contacts = buffer.data();
    Finder finder{backend_, exec_,         source,
                  target,   buffer.data(), {source.facets.data(), target.view(), contacts, rules.keeps_sides}};
    Overlaps &result = finder.result;
    finder.find_pairs();
    const bool judges_gaps = rules.has_gap && !rules.reach.is_given;
    if (rules.has_gap) {
      finder.drop_hidden_pieces();
    }
    result.has_far_wall = judges_gaps && finder.drop_far_sheets();
    Coverage<FacetParts> coverage{backend_, exec_, result, finder.find_usual_gap()};
    result.has_far_wall = (judges_gaps && finder.drop_far_patches(coverage.gap)) || result.has_far_wall;

    const FacetParts own = finder.parts_of(source);
    const FacetParts other = finder.parts_of(target);
    const Index *first = result.first.data();
    const auto is_uncut = [=] RBFMAP_KERNEL(Index i) { return contacts[i].is_cut == 0 && first[i + 1] > first[i] + 1; };
    if (coverage.find_shares(own, other, is_uncut) && source.dimension == target.dimension) {
      coverage.take_slivers(own, other, coverage.add_up_shares(own));
    }
    coverage.add_up_shares(own);
    const Vertex *sources = result.sources.data();
    const Vertex *targets = result.targets.data();
    const double covered = coverage.cover_target(own, other, [=] RBFMAP_KERNEL(Index pair) {
      return faces_alike(own.mesh.facets[sources[pair]], other.mesh.facets[targets[pair]], 1) ? 1 : 0;
    });
    const auto is_at_rim = [=] RBFMAP_KERNEL(Index i) {
      bool is_open = false;
      for (int k = 0; k < own.mesh.facets[i].count; ++k) {
        is_open = is_open || own.mesh.smooth_neighbor(i, k) < 0;
      }
      return is_open;
    };
    if (Buffer<Vertex> bare; rules.slivers != Slivers::Loaded && coverage.find_bare(other, bare, is_at_rim)) {
      backend_.facets().prepare_search(source);
      coverage.fill_slivers(finder.parts_of(source), other, covered, bare);
    }
    coverage.settle_slivers(own, rules.slivers);
    return std::move(result);
  }

  void orient(const Facets &source, const Facets &target, const Buffer<Contact> &buffer, const Buffer<int> &of_sheets,
              const Overlaps &overlaps) override
  {
    const FacetsView sources = source.view();
    const Facet *others = target.facets.data();
    const Contact *contacts = buffer.data();
    const int *signs = of_sheets.data();
    Share *shares = overlaps.shares.data();
    parallel_for(exec_, "orient shares", Range1D(overlaps.shares.size()).costing(10), [=] RBFMAP_KERNEL(Index e) {
      const Index i = sources.first[e];
      const bool loads_solid = contacts[i].sign != 0 && shares[e].pieces > 0.5 * shares[e].measure &&
                               others[contacts[i].facet].is_solid != 0;
      shares[e].sign =
          sources.facets[i].turn * (loads_solid ? static_cast<int>(contacts[i].sign) : signs[sources.facets[i].sheet]);
    });
  }
};

} // namespace

RBFMAP_PROVIDE(overlaps, OverlapWork)

} // namespace rbfmap::kernels
