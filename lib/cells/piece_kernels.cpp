#include "cells/piece_kernels.hpp"
#include "cells/pair_integrals.hpp"
#include "cells/pair_lists.hpp"
#include "runtime/field_kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

/// A batch of so many terms fills a GPU, and takes 0.6 GB while it is sorted.
constexpr Index batch_terms = Index{1} << 24;

class Pieces final : public On<PieceKernels>
{
public:
  using On::On;

  Csr integrate(Overlapping source, const Moments &moments, Overlapping target, const Overlaps &overlaps,
                bool is_pressure) override
  {
    const Pairs pairs{Partner(source),         Partner(target),          overlaps.first.data(), overlaps.sources.data(),
                      overlaps.targets.data(), overlaps.measures.data(), overlaps.shares.data()};
    const Buffer<Vertex> list = select(backend_, exec_, overlaps.measures.size(),
                                       [=] RBFMAP_KERNEL(Index pair) { return pairs.measures[pair] > 0; });
    const Buffer<Index> start_buffer(backend_, overlaps.shares.size() + 1);
    const Vertex *listed = list.data();
    const Index count = list.size();
    Index *starts = start_buffer.data();
    parallel_for(exec_, "find elements' pairs", Range1D(start_buffer.size()).costing(50), [=] RBFMAP_KERNEL(Index e) {
      starts[e] = lower_bound(listed, count, pairs.first[pairs.source.first_part(e)]);
    });
    const int width = is_pressure ? pairs.target.mesh.space : 1;
    const EntryKeys numbering{pairs.target.mesh.values * width, pairs.source.mesh.values};
    std::vector<Terms> parts;
    Index begin = 0;
    for (const Index end :
         cut_into_batches(start_buffer, batch_terms / (pairs.source.most * pairs.target.most * width))) {
      const Batch batch{begin,  end,   start_buffer.read(begin), start_buffer.read(end) - start_buffer.read(begin),
                        starts, listed};
      parts.push_back(
          backend_.assembly().merge(list_terms(pairs, batch, moments, overlaps, width, numbering), numbering));
      begin = end;
    }
    if (target.integrand.elements.owners.any(!overlaps.loans.empty())) {
      parts.push_back(
          backend_.assembly().merge(list_loans(pairs, moments, target.integrand, overlaps, numbering), numbering));
    }
    return backend_.assembly().assemble(std::move(parts), numbering);
  }

  /// The listed pairs of some elements of the source.
  struct Batch {
    Index begin;
    Index end;
    Index first_pair;
    Index pairs;
    const Index *starts;
    const Vertex *list;
  };

  /// Two solids have between one and some hundred pieces, and a GPU's warp takes as long as its longest pair. So pairs
  /// with a like part of their source go together, the largest first.
  Buffer<Vertex> order_by_work(const Pairs &pairs, const Vertex *list, Index count)
  {
    constexpr int classes = 32;
    const Buffer<Vertex> buffer(backend_, count);
    Vertex *of_pair = buffer.data();
    parallel_for(exec_, "rank pairs", Range1D(count).costing(20), [=] RBFMAP_KERNEL(Index i) {
      const double whole = max(std::fabs(pairs.shares[pairs.sources[list[i]]].measure), pairs.measures[list[i]]);
      of_pair[i] = static_cast<Vertex>(classes * (1 - std::cbrt(pairs.measures[list[i]] / whole)) * 0.999);
    });
    return backend_.fields().group(buffer, classes).members;
  }

  template <bool IsSolid, class Varying>
  void launch(const Pairs &pairs, const Vertex *list, Index count, double *blocks)
  {
    const Range1D range = Range1D(count).costing((IsSolid ? 1000 : 100) * pairs.source.most * pairs.target.most);
    const Buffer<Vertex> order = IsSolid ? order_by_work(pairs, list, count) : Buffer<Vertex>();
    if (pairs.source.most == 1) {
      parallel_for(exec_, "integrate pairs", range,
                   IntegratePair<IsSolid, ConstantEvaluator, Varying>{pairs, list, order.data(), blocks});
    } else if (pairs.target.most == 1) {
      parallel_for(exec_, "integrate pairs", range,
                   IntegratePair<IsSolid, Varying, ConstantEvaluator>{pairs, list, order.data(), blocks});
    } else {
      parallel_for(exec_, "integrate pairs", range,
                   IntegratePair<IsSolid, Varying, Varying>{pairs, list, order.data(), blocks});
    }
  }

  Buffer<double> integrate_pairs(const Pairs &pairs, const Vertex *list, Index count)
  {
    Buffer<double> result(backend_, count * pairs.source.most * pairs.target.most);
    double *blocks = result.data();
    if (result.size() == count) {
      parallel_for(exec_, "take measures", Range1D(count),
                   [=] RBFMAP_KERNEL(Index i) { blocks[i] = pairs.measures[list[i]]; });
    } else if (pairs.source.facets.facets != nullptr) {
      launch<false, Evaluator>(pairs, list, count, blocks);
    } else if (pairs.source.has_quadratic || pairs.target.has_quadratic) {
      launch<true, Evaluator>(pairs, list, count, blocks);
    } else {
      launch<true, StraightEvaluator>(pairs, list, count, blocks);
    }
    const Range1D with_duals = Range1D(pairs.target.functions == Functions::Duals ? count : 0).costing(1000);
    parallel_for(exec_, "turn to duals", with_duals, [=] RBFMAP_KERNEL(Index i) {
      const Vertex to = pairs.target.element_of(pairs.targets[list[i]]);
      const DualBasis duals(Element(pairs.target.mesh, to));
      for (int j = 0; j < pairs.source.count(pairs.source.element_of(pairs.sources[list[i]])); ++j) {
        duals.turn(blocks + i * pairs.source.most * pairs.target.most + j * pairs.target.count(to));
      }
    });
    return result;
  }

  /// Where an element is distorted, or its pieces do not tile it exactly, they give each of its functions a slightly
  /// wrong share. These constants, added to the functions, put that right, and so keep every field's integral.
  Buffer<double> correct(const Pairs &pairs, Batch batch, const double *blocks, const Moments &moments,
                         const Share *shares)
  {
    const int most = pairs.source.most;
    Buffer<double> result(backend_, most > 1 ? (batch.end - batch.begin) * most : 0);
    double *corrections = result.data();
    const double *weights = moments.of_elements.data();
    parallel_for(exec_, "correct functions", Range1D(result.size()).costing(100), [=] RBFMAP_KERNEL(Index item) {
      const Index e = batch.begin + item / most;
      const auto j = static_cast<int>(item % most);
      double sum = 0;
      for (Index i = batch.starts[e]; i < batch.starts[e + 1] && j < pairs.source.count(e); ++i) {
        const Vertex to = pairs.target.element_of(pairs.targets[batch.list[i]]);
        const int rows = pairs.target.count(to);
        for (int k = 0; k < rows; ++k) {
          sum += pairs.target.mesh.shape(to).sign *
                 blocks[(i - batch.first_pair) * most * pairs.target.most + j * rows + k];
        }
      }
      const double measure = measure_of(weights, most, e);
      corrections[item] = shares[e].handed == 1 && shares[e].pieces != 0 && measure != 0
                              ? weights[e * most + j] / measure - sum / shares[e].pieces
                              : 0;
    });
    return result;
  }

  RBFMAP_KERNEL static double measure_of(const double *weights, int most, Index e)
  {
    double sum = 0;
    for (int k = 0; k < most; ++k) {
      sum += weights[e * most + k];
    }
    return sum;
  }

  /// Turns the measure of a piece into its part of the element.
  RBFMAP_KERNEL static double scale_of(const Share &share)
  {
    return share.handed > 0 && share.measure > 0 ? share.handed / (share.pieces + share.lent) : 0;
  }

  /// A facet's own normal and area give the force of a pressure on a straight element exactly.
  RBFMAP_KERNEL static Point force_of(const Pairs &pairs, Index pair, const Share &share)
  {
    const FacetsView &facets = pairs.source.facets;
    return (-share.sign * share.measure) * normal_of(facets.facets[pairs.sources[pair]].direction, facets.dimension);
  }

  /// For each function of a curved element: the traction that its pieces lack of a unit pressure's force.
  Buffer<Point> correct_forces(const Pairs &pairs, Batch batch, const double *blocks, const double *corrections,
                               const Share *shares)
  {
    const int most = pairs.source.most;
    Buffer<Point> result(backend_, (batch.end - batch.begin) * most);
    Point *tractions = result.data();
    parallel_for(exec_, "correct forces", Range1D(result.size()).costing(1000), [=] RBFMAP_KERNEL(Index item) {
      const Index e = batch.begin + item / most;
      const auto j = static_cast<int>(item % most);
      const Share share = shares[e];
      const Element element(pairs.source.mesh, e);
      tractions[item] = {};
      if (!element.shape.is_quadratic() || share.handed != 1 || share.pieces == 0 || j >= pairs.source.count(e)) {
        return;
      }
      Point lack;
      for (int q = 0; q < Element::rule_size(element.shape); ++q) {
        const Element::Sample sample = element.sample(q);
        double values[most_nodes];
        evaluate(pairs.source.functions, element.shape, sample.at, values);
        lack = lack -
               (values[j] * share.sign * element.unit_measure()) * normal_of(sample.extent, element.shape.dimension);
      }
      for (Index i = batch.starts[e]; i < batch.starts[e + 1]; ++i) {
        const Vertex to = pairs.target.element_of(pairs.targets[batch.list[i]]);
        const int rows = pairs.target.count(to);
        const double *block = blocks + (i - batch.first_pair) * most * pairs.target.most;
        double integral = 0;
        for (int k = 0; k < rows * pairs.source.count(e); ++k) {
          integral += ((k / rows == j ? 1 : 0) + (corrections != nullptr ? corrections[item] : 0)) * block[k];
        }
        lack = lack -
               (pairs.target.mesh.shape(to).sign * scale_of(share) * integral) * force_of(pairs, batch.list[i], share);
      }
      tractions[item] = (1 / share.pieces) * lack;
    });
    return result;
  }

  Terms list_terms(const Pairs &pairs, Batch batch, const Moments &moments, const Overlaps &overlaps, int width,
                   EntryKeys numbering)
  {
    const Share *shares = overlaps.shares.data();
    const Buffer<double> block_buffer = integrate_pairs(pairs, batch.list + batch.first_pair, batch.pairs);
    const double *blocks = block_buffer.data();
    const Buffer<double> correction_buffer = correct(pairs, batch, blocks, moments, shares);
    const double *corrections = correction_buffer.data();
    const Buffer<Point> traction_buffer = width > 1 && pairs.source.has_quadratic
                                              ? correct_forces(pairs, batch, blocks, corrections, shares)
                                              : Buffer<Point>();
    const Point *tractions = traction_buffer.data();
    const double *weights = moments.of_elements.data();
    Terms terms(backend_, block_buffer.size() * width);
    std::uint64_t *keys = terms.keys.data();
    double *values = terms.values.data();
    const Partner source = pairs.source;
    const Partner target = pairs.target;
    parallel_for(exec_, "list terms", Range2D(target.most, batch.pairs).costing(20 * source.most),
                 [=] RBFMAP_KERNEL(Index k, Index i) {
                   const Index pair = batch.list[batch.first_pair + i];
                   const Vertex from = source.element_of(pairs.sources[pair]);
                   const Vertex to = target.element_of(pairs.targets[pair]);
                   const int rows = target.count(to);
                   const int columns = k < rows ? source.count(from) : 0;
                   const double *row = blocks + i * source.most * target.most + k;
                   double sum = 0;
                   for (int j = 0; j < columns; ++j) {
                     sum += row[j * rows];
                   }
                   const Share share = shares[from];
                   const Point factors =
                       (target.mesh.shape(to).sign * scale_of(share)) *
                       (width > 1 ? force_of(pairs, pair, share) : Point{measure_of(weights, source.most, from)});
                   const Index value = target.mesh.value(to, k < rows ? static_cast<int>(k) : 0);
                   for (int j = 0; j < source.most; ++j) {
                     const double integral =
                         j >= columns ? 0
                                      : row[j * rows] + (corrections != nullptr
                                                             ? corrections[(from - batch.begin) * source.most + j] * sum
                                                             : 0);
                     const Point added =
                         tractions != nullptr && j < columns
                             ? (target.mesh.shape(to).sign * sum) * tractions[(from - batch.begin) * source.most + j]
                             : Point{};
                     for (int axis = 0; axis < width; ++axis) {
                       const Index place = ((i * source.most + j) * width + axis) * target.most + k;
                       keys[place] = numbering(value * width + axis, source.mesh.value(from, j < columns ? j : 0));
                       values[place] = along(factors, axis) * integral + along(added, axis);
                     }
                   }
                 });
    return terms;
  }

  /// What the integrals of the target's functions lack in a sliver, it gets as the mean of each element that lends.
  Terms list_loans(Pairs pairs, const Moments &moments, Integrand integrand, const Overlaps &overlaps,
                   EntryKeys numbering)
  {
    const Partner source = pairs.source;
    const Partner target = pairs.target;
    const Loan *loans = overlaps.loans.data();
    const Index elements = integrand.elements.size();
    const auto mark_buffer = Buffer<Vertex>::zeros(backend_, elements);
    Vertex *borrows = mark_buffer.data();
    parallel_for(exec_, "mark slivers", Range1D(overlaps.loans.size()),
                 [=] RBFMAP_KERNEL(Index i) { atomic_max(borrows + loans[i].target, 1); });
    pairs.source.functions = Functions::Constant;
    pairs.source.most = 1;
    const Buffer<Vertex> list = select(backend_, exec_, overlaps.measures.size(), [=] RBFMAP_KERNEL(Index pair) {
      return pairs.measures[pair] > 0 && borrows[target.element_of(pairs.targets[pair])] != 0;
    });
    const Buffer<double> block_buffer = integrate_pairs(pairs, list.data(), list.size());
    const Buffer<Vertex> owner_buffer(backend_, list.size());
    const Vertex *listed = list.data();
    double *blocks = block_buffer.data();
    Vertex *owners = owner_buffer.data();
    parallel_for(exec_, "find slivers' pairs", Range1D(list.size()).costing(10), [=] RBFMAP_KERNEL(Index i) {
      owners[i] = target.element_of(pairs.targets[listed[i]]);
      const double sign = source.mesh.shape(source.element_of(pairs.sources[listed[i]])).sign;
      for (int k = 0; k < target.most; ++k) {
        blocks[i * target.most + k] = k < target.count(owners[i]) ? sign * blocks[i * target.most + k] : 0;
      }
    });
    const Buffer<double> sum_buffer(backend_, elements * target.most);
    backend_.fields().sum(backend_.fields().group(owner_buffer, elements), blocks, sum_buffer.data(), target.most);
    integrand.elements.owners.join(sum_buffer.data(), target.most, std::plus());
    const Moments of_target = backend_.integrals().find_moments(integrand, Ledger::Totals, nullptr);
    const double *covered = sum_buffer.data();
    const double *wholes = of_target.of_elements.data();
    const bool is_pooled = overlaps.is_pooled;
    const double *lacks = overlaps.lacks.data();
    const double *weights = moments.of_elements.data();
    const Share *shares = overlaps.shares.data();
    Terms terms(backend_, overlaps.loans.size() * source.most * target.most);
    std::uint64_t *keys = terms.keys.data();
    double *values = terms.values.data();
    parallel_for(exec_, "list loans' terms", Range1D(terms.keys.size()).costing(30), [=] RBFMAP_KERNEL(Index item) {
      const auto [from, to, part] = loans[item / target.most / source.most];
      const auto k = static_cast<int>(item % target.most);
      const auto j = static_cast<int>(item / target.most % source.most);
      // The straight pieces of a curved element have another measure than it has.
      const double straight = measure_of(covered, target.most, to) + lacks[to];
      const double lack = wholes[Index{to} * target.most + k] / measure_of(wholes, target.most, to) * straight -
                          covered[Index{to} * target.most + k];
      keys[item] = numbering(target.mesh.value(to, k < target.count(to) ? k : 0),
                             source.mesh.value(from, j < source.count(from) ? j : 0));
      values[item] = source.mesh.shape(from).sign * part * target.mesh.shape(to).sign * lack *
                     (is_pooled ? 1 / shares[from].measure : scale_of(shares[from])) *
                     weights[Index{from} * source.most + j];
    });
    return terms;
  }
};

} // namespace

RBFMAP_PROVIDE(pieces, Pieces)

} // namespace rbfmap::kernels
