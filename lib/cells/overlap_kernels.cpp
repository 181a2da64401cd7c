#include "cells/overlap_kernels.hpp"
#include "cells/clipper.hpp"
#include "cells/element.hpp"
#include "cells/facet_search.hpp"
#include "runtime/select.hpp"

#include <limits>

namespace rbfmap::kernels
{
namespace
{

/// The chord of an arc of 56 degrees lies so many of its own lengths inside it. No usable mesh is coarser.
constexpr double sagitta = 0.125;
/// Two meshes of one surface differ by less than this share: a polygon of 12 corners has 4.5% less area than its
/// circle.
constexpr double faceting = 0.05;
/// A piece below this part of its facets is round-off.
constexpr double sliver = 1e-12;

RBFMAP_INLINE Contact make_contact(const Facet &source, const FacetsView &targets, Foot foot, Reach reach)
{
  if (foot.facet < 0) {
    return {};
  }
  const Facet &target = targets.facets[foot.facet];
  const int dimension = targets.dimension;
  const double height = length(dimension == 3 ? foot.offset : across(target, dimension, foot.offset));
  const double size = max(source.size(), target.size());
  const double sign = faces_alike(source, target, dimension, 1)    ? 1
                      : faces_alike(source, target, dimension, -1) ? -1
                                                                   : 0;
  return (dimension == 3 ? height <= size : reach.holds(height, size))
             ? Contact{foot.offset, height, sign, static_cast<Vertex>(foot.facet)}
             : Contact{};
}

/// Calls `visitor(number)` for the target's facets that may overlap a source's, its contact first.
template <class Visitor>
RBFMAP_INLINE void visit_candidates(const Facet &source, const Contact &contact, const FacetsView &targets,
                                    const Visitor &visitor)
{
  if (contact.facet < 0) {
    return;
  }
  visitor(contact.facet);
  if (contact.sign == 0) {
    return;
  }
  // The facet is moved onto the target. That may tilt or bend away from it by up to half its size.
  Box region = source.box();
  if (targets.dimension < 3) {
    const Point shift = across(targets.facets[contact.facet], targets.dimension, contact.offset);
    const double size = source.size();
    const auto margin = [&](Point axis) {
      return 0.5 * (size * length(across(source, targets.dimension, axis)) + min(contact.height, size));
    };
    const Point margins{margin({1, 0, 0}), margin({0, 1, 0}), margin({0, 0, 1})};
    region =
        Box{region.low + shift, region.high + shift} + Box{region.low + contact.offset, region.high + contact.offset};
    region = {region.low - margins, region.high + margins};
  }
  visit_facets(targets, region, [&](Vertex number) {
    if (number != contact.facet && targets.facets[number].measure > 0 &&
        faces_alike(source, targets.facets[number], targets.dimension, contact.sign)) {
      visitor(number);
    }
  });
}

/// Sums of measures.
struct Tally {
  double all = 0;
  double some = 0;
  double others = 0;
  double heights = 0;

  RBFMAP_KERNEL Tally operator+(const Tally &b) const
  {
    return {all + b.all, some + b.some, others + b.others, heights + b.heights};
  }
};

/// The steps of one search.
struct Finder {
  Backend &backend;
  const Executor &exec;
  const Facets &source;
  const Facets &target;
  Reach reach;
  Overlaps result{};
  Flags cuts{}; ///< per pair: whether an open side has cut it
  double usual_sign = 1;

  [[nodiscard]] Range1D source_elements() const { return Range1D(source.first.size() - 1).costing(30); }
  [[nodiscard]] Range1D pairs() const { return Range1D(result.sources.size()); }

  void find_contacts(int given_sign)
  {
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    const Reach limit = reach;
    Contact *contacts = result.contacts.reserve(backend, source.size());
    const Range1D range = Range1D(source.size()).costing(600);
    const auto touch = [=] RBFMAP_KERNEL(Index i) {
      const auto is_wanted = [&](const Facet &other) {
        return given_sign == 0 || faces_alike(facets[i], other, targets.dimension, given_sign);
      };
      contacts[i] =
          facets[i].measure > 0
              ? make_contact(facets[i], targets, find_foot(targets, facets[i].centre(), infinity, is_wanted), limit)
              : Contact{};
    };
    parallel_for(exec, "find contacts", range, touch);
    const auto vote = [=] RBFMAP_KERNEL(Index i) {
      return Tally{std::fabs(contacts[i].sign) * facets[i].measure, contacts[i].sign * facets[i].measure};
    };
    const Tally votes = parallel_reduce(exec, "poll contacts", range.costing(3), Tally{}, vote, Sum{});
    usual_sign = votes.some < 0 ? -1 : 1;

    // Near a sharp edge, or on a thin wall, the nearest facet may belong to another side than three quarters agree on.
    const double sign = std::fabs(votes.some) > 0.5 * votes.all ? usual_sign : 0;
    parallel_for(exec, "mend contacts", range.costing(5), [=] RBFMAP_KERNEL(Index i) {
      const Contact contact = contacts[i];
      if (contact.facet >= 0 && (contact.sign == 0 || contact.sign == -sign)) {
        const double radius = 2 * length(contact.offset) + facets[i].size();
        const auto is_wanted = [&](const Facet &other) {
          return faces_alike(facets[i], other, targets.dimension, sign);
        };
        const Contact better =
            make_contact(facets[i], targets, find_foot(targets, facets[i].centre(), radius * radius, is_wanted), limit);
        contacts[i] = better.facet >= 0 ? better : contact;
      }
    });
  }

  void find_pairs()
  {
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    const Contact *contacts = result.contacts.data();
    const Range1D range = Range1D(source.size()).costing(600);
    const Buffer<Vertex> count_buffer(backend, source.size());
    Vertex *counts = count_buffer.data();
    // Only a facet with more candidates than this is searched twice.
    constexpr Vertex usual = 16;
    const Buffer<Vertex> found_buffer(backend, usual * source.size());
    Vertex *found = found_buffer.data();
    parallel_for(exec, "count pairs", range, [=] RBFMAP_KERNEL(Index i) {
      Vertex count = 0;
      visit_candidates(facets[i], contacts[i], targets,
                       [&](Vertex number) { found[i * usual + min(count++, usual - 1)] = number; });
      counts[i] = count;
    });
    result.first = prefix_sums<Index>(backend, exec, source.size(), [=] RBFMAP_KERNEL(Index i) { return counts[i]; });
    const Index *first = result.first.data();
    const Index count = result.first.read(source.size());
    if (count >= std::numeric_limits<Vertex>::max()) {
      throw Error(ErrorCode::InvalidInput, "More than 2^31 pairs of cells may overlap. Map the meshes in parts.");
    }
    Vertex *sources = result.sources.reserve(backend, count);
    Vertex *partners = result.targets.reserve(backend, count);
    parallel_for(exec, "list pairs", range, [=] RBFMAP_KERNEL(Index i) {
      Index next = first[i];
      const auto add = [&](Vertex number) {
        sources[next] = static_cast<Vertex>(i);
        partners[next++] = number;
      };
      for (Vertex k = 0; k < counts[i] && counts[i] <= usual; ++k) {
        add(found[i * usual + k]);
      }
      if (counts[i] > usual) {
        visit_candidates(facets[i], contacts[i], targets, add);
      }
    });
    double *measures = result.measures.reserve(backend, count);
    std::uint8_t *is_cut = cuts.reserve(backend, count);
    parallel_for(exec, "measure pairs", pairs().costing(150), [=] RBFMAP_KERNEL(Index pair) {
      const Facet &facet = facets[sources[pair]];
      const Facet &other = targets.facets[partners[pair]];
      double sum = 0;
      Clipper clipper(facet, targets, partners[pair], contacts[sources[pair]].sign);
      if (contacts[sources[pair]].sign != 0) {
        clipper.visit([&](const Point *, double measure) { sum += measure; });
      }
      measures[pair] = sum > sliver * min(facet.measure, other.measure) ? sum : 0;
      // Coordinates in single precision leave a rim so ragged.
      is_cut[pair] =
          measures[pair] > 0 && clipper.deepest_cut > 0 && clipper.deepest_cut > 1e-6 * min(facet.size(), other.size())
              ? 1
              : 0;
    });
  }

  /// A target's facet takes no sheet that is several times as far as another. Within one sheet, heights differ by the
  /// facets' bulge; two skins that face apart have no such excuse.
  void drop_far_sheets()
  {
    const Facet *facets = source.facets.data();
    const Facet *others = target.facets.data();
    const Contact *contacts = result.contacts.data();
    const Vertex *sources = result.sources.data();
    const Vertex *partners = result.targets.data();
    double *measures = result.measures.data();
    const Buffer<double> buffer(backend, 2 * target.size());
    double *nearest = buffer.data();
    parallel_for(exec, "clear heights", Range1D(buffer.size()), [=] RBFMAP_KERNEL(Index i) { nearest[i] = infinity; });
    const auto place = [=] RBFMAP_KERNEL(Index pair) {
      return 2 * Index{partners[pair]} + (contacts[sources[pair]].sign > 0 ? 1 : 0);
    };
    parallel_for(exec, "find nearest sheets", pairs().costing(10), [=] RBFMAP_KERNEL(Index pair) {
      if (measures[pair] > 0) {
        atomic_min(nearest + place(pair), contacts[sources[pair]].height);
      }
    });
    parallel_for(exec, "drop far sheets", pairs().costing(10), [=] RBFMAP_KERNEL(Index pair) {
      const double height = contacts[sources[pair]].height;
      const double alike = measures[pair] > 0 ? height - 3 * nearest[place(pair)] : 0;
      const double opposite = measures[pair] > 0 ? height - 3 * nearest[place(pair) ^ 1] : 0;
      if (max(alike, opposite) > 0) {
        const double bulge = sagitta * (facets[sources[pair]].size() + others[partners[pair]].size());
        measures[pair] = alike > 2 * bulge || opposite > 0.1 * bulge ? 0 : measures[pair];
      }
    });
  }

  /// Of all the source, what is found, and the heights of that.
  Tally find_shares()
  {
    const FacetsView sources = source.view();
    const Contact *contacts = result.contacts.data();
    const Index *first = result.first.data();
    const double *measures = result.measures.data();
    const std::uint8_t *is_cut = cuts.data();
    const double usual = usual_sign;
    Share *shares = result.shares.reserve(backend, source_elements().size());
    const auto add_pieces = [=] RBFMAP_KERNEL(Index e) {
      Share share{0, 0, 0, usual};
      bool is_whole = true;
      double heights = 0;
      for (Vertex i = sources.first[e]; i < sources.first[e + 1]; ++i) {
        share.measure += sources.facets[i].measure;
        share.sign = contacts[i].sign != 0 ? contacts[i].sign : share.sign;
        for (Index pair = first[i]; pair < first[i + 1]; ++pair) {
          share.pieces += measures[pair];
          heights += measures[pair] * contacts[i].height;
          is_whole = is_whole && is_cut[pair] == 0;
        }
        is_whole = is_whole && (first[i] < first[i + 1] || sources.facets[i].measure == 0);
      }
      // On a curved target, the prisms leave thin gaps and overlaps around each vertex.
      const double part = share.pieces / share.measure;
      share.found = part > 1 - 1e-9 || (is_whole && part > 0.5) ? 1 : part;
      shares[e] = share;
      return Tally{share.measure, share.found * share.measure, 0, heights};
    };
    return parallel_reduce(exec, "add up pieces", source_elements(), Tally{}, add_pieces, Sum{});
  }

  /// If nearly all that is lost hugs the target, the meshes are two facetings of one shape, and that is not lost.
  /// Returns what it has saved.
  double take_overhang(const Tally &before)
  {
    const FacetsView sources = source.view();
    const FacetsView targets = target.view();
    Share *shares = result.shares.data();
    const Flags buffer(backend, source_elements().size());
    std::uint8_t *is_near = buffer.data();
    const double gap = before.heights / before.some;
    const auto check = [=] RBFMAP_KERNEL(Index e) {
      bool hugs = shares[e].found < 1;
      for (Vertex i = sources.first[e]; i < sources.first[e + 1] && hugs; ++i) {
        for (int k = 0; k < sources.facets[i].count && hugs; ++k) {
          const Foot foot = find_foot(targets, sources.facets[i].corners[k]);
          hugs = length(foot.offset) <=
                 2 * gap + sagitta * max(sources.facets[i].size(), targets.facets[foot.facet].size());
        }
      }
      is_near[e] = hugs ? 1 : 0;
      return hugs ? (1 - shares[e].found) * shares[e].measure : 0.0;
    };
    if (parallel_reduce(exec, "find overhang", source_elements(), 0.0, check, Sum{}) <
        0.9 * (before.all - before.some)) {
      return 0;
    }
    Contact *contacts = result.contacts.data();
    const Index *first = result.first.data();
    double *measures = result.measures.data();
    const auto take = [=] RBFMAP_KERNEL(Index e) {
      Share &share = shares[e];
      const bool has_none = is_near[e] != 0 && share.pieces == 0;
      for (Vertex i = sources.first[e]; i < sources.first[e + 1] && has_none; ++i) {
        contacts[i].is_uncut = 1;
        share.pieces += contacts[i].facet >= 0 ? measures[first[i]] = sources.facets[i].measure : 0;
      }
      const double found = share.found;
      share.found = is_near[e] != 0 && share.pieces > 0 ? 1 : found;
      return (share.found - found) * share.measure;
    };
    return parallel_reduce(exec, "take overhang", source_elements(), 0.0, take, Sum{});
  }

  /// Of all the target, what is covered, and what is covered from both sides.
  Tally cover_target()
  {
    const Contact *contacts = result.contacts.data();
    const Vertex *sources = result.sources.data();
    const Vertex *partners = result.targets.data();
    const double *measures = result.measures.data();
    const FacetsView targets = target.view();
    const Index elements = target.first.size() - 1;
    // In whole numbers, the order of the sums does not matter.
    constexpr double whole = 0x1p40;
    const auto buffer = Buffer<std::int64_t>::zeros(backend, 2 * target.size());
    std::int64_t *parts = buffer.data();
    parallel_for(exec, "cover facets", pairs().costing(10), [=] RBFMAP_KERNEL(Index pair) {
      if (measures[pair] > 0) {
        atomic_add(
            parts + 2 * Index{partners[pair]} + (contacts[sources[pair]].sign > 0 ? 1 : 0),
            static_cast<std::int64_t>(whole * min(measures[pair] / targets.facets[partners[pair]].measure, 1.0)) + 1);
      }
    });
    double *covered = result.covered.reserve(backend, elements);
    const auto cover = [=] RBFMAP_KERNEL(Index e) {
      Tally sum;
      for (Index i = targets.first[e]; i < targets.first[e + 1]; ++i) {
        const auto part = [&](std::int64_t count) {
          return min(static_cast<double>(count) / whole, 1.0) * targets.facets[i].measure;
        };
        sum = sum + Tally{targets.facets[i].measure, part(parts[2 * i] + parts[2 * i + 1]),
                          part(min(parts[2 * i], parts[2 * i + 1]))};
      }
      covered[e] = sum.some / sum.all;
      return sum;
    };
    return parallel_reduce(exec, "cover elements", Range1D(elements).costing(10), Tally{}, cover, Sum{});
  }

  /// Each of two skins presses on its own side of a shell. The one that lies along the shell's normal is in front.
  void orient_skins()
  {
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    const Contact *contacts = result.contacts.data();
    const auto lean = [=] RBFMAP_KERNEL(Index i) {
      const Contact contact = contacts[i];
      const Point normal = normal_of(targets.facets[max(contact.facet, 0)].direction, targets.dimension);
      return Tally{facets[i].measure * facets[i].size(), 0, 0,
                   -contact.sign * facets[i].measure * dot(contact.offset, normal)};
    };
    const Tally sum = parallel_reduce(exec, "find the front", Range1D(source.size()).costing(10), Tally{}, lean, Sum{});
    result.guesses_front = std::fabs(sum.heights) < 1e-4 * sum.all;
    const double front = result.guesses_front || sum.heights > 0 ? 1 : -1;
    Share *shares = result.shares.data();
    parallel_for(exec, "orient skins", source_elements(), [=] RBFMAP_KERNEL(Index e) { shares[e].sign = front; });
  }
};

class OverlapWork final : public On<OverlapKernels>
{
public:
  using On::On;

  Overlaps find(const Facets &source, const Facets &target, int space, Reach reach, int sign) override
  {
    Finder finder{backend_, exec_, source, target, reach};
    finder.find_contacts(sign);
    finder.find_pairs();
    if (!reach.is_given && source.dimension < space) {
      finder.drop_far_sheets();
    }
    Tally shares = finder.find_shares();
    if (shares.some < shares.all && shares.some > (1 - faceting) * shares.all) {
      shares.some += finder.take_overhang(shares);
    }
    const Tally cover = finder.cover_target();
    if (source.dimension == space - 1 && cover.others > 0.25 * cover.some) {
      finder.orient_skins();
    }
    finder.result.source_coverage = shares.some > (1 - sliver) * shares.all ? 1 : shares.some / shares.all;
    finder.result.target_coverage = cover.some / cover.all;
    return std::move(finder.result);
  }
};

} // namespace

RBFMAP_PROVIDE(overlaps, OverlapWork)

} // namespace rbfmap::kernels
