#include "cells/clipper.hpp"
#include "cells/element_functions.hpp"
#include "runtime/field_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

/// A batch of so many terms fills a GPU, and takes 0.6 GB while it is sorted.
constexpr Index batch_terms = Index{1} << 24;

int most_functions(Integrand mesh)
{
  return mesh.functions == Functions::Constant ? 1
         : mesh.functions == Functions::Nodal  ? mesh.elements.stride
                                               : min(mesh.elements.stride, 1 << mesh.elements.dimension);
}

/// One mesh's part in a pair.
struct Partner {
  ElementsView mesh;
  FacetsView facets;
  Functions functions;
  int most;
};

/// The functions of a facet's element, at points that count from elsewhere.
class Evaluator
{
public:
  RBFMAP_KERNEL Evaluator(const Partner &partner, Vertex number, Point origin)
      : element(partner.mesh, number), functions_(partner.functions), locator_(element), shift_(origin - element.origin)
  {
  }

  RBFMAP_KERNEL void operator()(Point point, double *values) const
  {
    const Point u = locator_(point + shift_, values);
    if (functions_ != Functions::Nodal && element.shape.is_quadratic()) {
      evaluate(functions_, element.shape, u, values);
    }
  }

  Element element;

private:
  Functions functions_;
  Element::Locator locator_;
  Point shift_;
};

/// Calls `work(functions)` with something that evaluates a partner's, and costs nothing for a constant.
template <bool Varies, class Work>
RBFMAP_INLINE void with_functions(const Partner &partner, Vertex element, Point origin, const Work &work)
{
  if constexpr (Varies) {
    work(Evaluator(partner, element, origin));
  } else {
    work([](Point, double *values) { values[0] = 1; });
  }
}

struct Pairs {
  Partner source;
  Partner target;
  const Contact *contacts;
  const Vertex *sources;
  const Vertex *targets;
  const double *measures;

  /// Calls `visit(point, weight)` for the quadrature points of a pair's piece.
  template <class Visit>
  RBFMAP_KERNEL void visit_points(Index pair, int degree, const Visit &visit) const
  {
    const Contact &contact = contacts[sources[pair]];
    const int dimension = target.facets.dimension;
    const int n = min(degree / 2 + 1, Shapes::longest_rule);
    Clipper(source.facets.facets[sources[pair]], target.facets, contact.is_uncut != 0 ? -1 : targets[pair],
            contact.sign)
        .visit([&](const Point *c, double measure) {
          for (int k = 0; k < Shapes::rule_size(dimension, n) && measure > 0; ++k) {
            const QuadraturePoint q = source.mesh.shapes->rule(dimension, dimension, n, k);
            visit(c[0] + q.at.x * (c[1] - c[0]) + q.at.y * (c[2] - c[0]) + q.at.z * (c[3] - c[0]),
                  q.weight * measure * (dimension == 3 ? 6 : dimension));
          }
        });
  }
};

/// Writes a pair's block of the matrix.
template <bool SourceVaries, bool TargetVaries>
struct IntegratePair : Pairs {
  const Vertex *list;
  const Share *shares;
  const double *weights;     ///< of the source's functions, per element
  const double *corrections; ///< the same
  int width;                 ///< rows per value
  bool is_pressure;
  EntryKeys numbering;
  std::uint64_t *keys;
  double *values;

  RBFMAP_KERNEL void operator()(Index i) const
  {
    const Index pair = list[i];
    const Facet &facet = source.facets.facets[sources[pair]];
    const Vertex from = facet.element;
    const Vertex to = target.facets.facets[targets[pair]].element;
    const int columns = count_of(source.functions, source.mesh.shape(from));
    const int rows = count_of(target.functions, target.mesh.shape(to));
    const Index first = i * source.most * target.most * width;

    // A small block is summed in the thread's own memory, and a large one in its place.
    double small[32];
    double *block = rows * columns <= 32 ? small : values + first;
    for (int k = 0; k < rows * columns; ++k) {
      block[k] = SourceVaries || TargetVaries ? 0 : measures[pair];
    }
    if constexpr (SourceVaries || TargetVaries) {
      add_up(pair, from, to, rows, columns, block);
    }

    const Share share = shares[from];
    double measure = 0;
    for (int j = 0; j < columns; ++j) {
      measure += weights[Index{from} * source.most + j];
    }
    // A facet's own normal and area give the force of a pressure exactly.
    const double scale = share.found * (is_pressure ? share.measure : measure) / share.pieces;
    const Point factors =
        is_pressure ? (-share.sign * scale) * normal_of(facet.direction, source.facets.dimension) : Point{scale};
    for (int k = source.most * target.most * width - 1; k >= 0; --k) {
      const bool is_used = k < rows * columns * width;
      const int entry = is_used ? k % (rows * columns) : 0;
      const int axis = is_used ? k / (rows * columns) : 0;
      keys[first + k] =
          numbering(Index{target.mesh.value(to, entry % rows)} * width + axis, source.mesh.value(from, entry / rows));
      values[first + k] = is_used ? along(factors, axis) * block[entry] : 0;
    }
  }

  RBFMAP_KERNEL void add_up(Index pair, Vertex from, Vertex to, int rows, int columns, double *block) const
  {
    const Point origin = source.facets.facets[sources[pair]].corners[0];
    const int degree =
        degree_of(source.functions, source.mesh.shape(from)) + degree_of(target.functions, target.mesh.shape(to));
    with_functions<SourceVaries>(source, from, origin, [&](const auto &of_source) {
      with_functions<TargetVaries>(target, to, origin, [&](const auto &of_target) {
        visit_points(pair, degree, [&](Point point, double weight) {
          double trial[SourceVaries ? most_nodes : 1];
          double test[TargetVaries ? most_nodes : 1];
          of_source(point, trial);
          of_target(point, test);
          for (int j = 0; j < (SourceVaries ? columns : 1); ++j) {
            const double factor = weight * (trial[j] + (SourceVaries ? corrections[Index{from} * source.most + j] : 0));
            for (int k = 0; k < (TargetVaries ? rows : 1); ++k) {
              block[j * rows + k] += factor * test[k];
            }
          }
        });
        if constexpr (TargetVaries) {
          if (target.functions == Functions::Duals) {
            const DualBasis duals(of_target.element);
            for (int j = 0; j < columns; ++j) {
              duals.turn(block + j * rows);
            }
          }
        }
      });
    });
  }
};

class Integrals final : public On<IntegralKernels>
{
public:
  using On::On;

  Moments find_moments(Integrand integrand, Ledger ledger, const Share *shares) override
  {
    const ElementsView mesh = integrand.elements.view();
    const Functions functions = integrand.functions;
    const int most = most_functions(integrand);
    const int width = 3 * static_cast<int>(ledger);
    const Index count = integrand.elements.size() * most;
    Moments result{most, {backend_, count}, {backend_, mesh.values * width}};
    const Buffer<Point> term_buffer(backend_, count * width / 3);
    const Buffer<Vertex> place_buffer(backend_, count);
    Point *terms = term_buffer.data();
    Vertex *places = place_buffer.data();
    double *weights = result.of_elements.data();
    parallel_for(exec_, "find moments", Range1D(count / max(most, 1)).costing(500), [=] RBFMAP_KERNEL(Index e) {
      const Element element(mesh, e);
      const int used = count_of(functions, element.shape);
      const double lost = shares != nullptr ? 1 - shares[e].found : 0;
      Unset<Point[3], most_nodes> sums;
      for (int k = 0; k < most; ++k) {
        sums[k][0] = sums[k][1] = sums[k][2] = {};
      }
      for (int q = 0; q < Element::rule_size(element.shape); ++q) {
        const Element::Sample sample = element.sample(q);
        const double measure = element.unit_measure() * length(sample.extent);
        double values[most_nodes];
        evaluate(functions, element.shape, sample.at, values);
        for (int k = 0; k < used; ++k) {
          sums[k][0] = sums[k][0] + (values[k] * measure) * Point{1, lost};
        }
        if (ledger == Ledger::Totals) {
          continue;
        }
        const Point at = element.global_position(sample.at);
        const Point force = ledger != Ledger::Pressure ? Point{}
                                                       : (-shares[e].sign * element.unit_measure()) *
                                                             normal_of(sample.extent, element.shape.dimension);
        for (int k = 0; k < used; ++k) {
          sums[k][1] = sums[k][1] + values[k] * (ledger == Ledger::Pressure ? force : measure * at);
          sums[k][2] = sums[k][2] + values[k] * cross(at, force);
        }
      }
      for (int k = 0; k < most; ++k) {
        places[e * most + k] = mesh.value(e, k < used ? k : 0);
        weights[e * most + k] = sums[k][0].x;
        for (int block = 0; block < width / 3; ++block) {
          terms[(e * most + k) * (width / 3) + block] = block < 3 ? sums[k][block] : lost * sums[k][1];
        }
      }
    });
    FieldKernels &fields = backend_.fields();
    const Buffer<double> rows(backend_, result.columns.size());
    fields.sum(fields.group(place_buffer, mesh.values), reinterpret_cast<const double *>(terms), rows.data(), width);
    fields.to_columns(rows.data(), {result.columns.data(), mesh.values, width, mesh.values});
    return result;
  }

  Csr integrate(Integrand source, const Facets &source_facets, const Moments &moments, Integrand target,
                const Facets &target_facets, const Overlaps &overlaps, bool is_pressure) override
  {
    const Pairs pairs{{source.elements.view(), source_facets.view(), source.functions, most_functions(source)},
                      {target.elements.view(), target_facets.view(), target.functions, most_functions(target)},
                      overlaps.contacts.data(),
                      overlaps.sources.data(),
                      overlaps.targets.data(),
                      overlaps.measures.data()};
    const bool source_varies = source.functions != Functions::Constant;
    const bool target_varies = target.functions != Functions::Constant;
    const Buffer<double> corrections = source_varies ? correct(pairs, moments, overlaps) : Buffer<double>();
    const double *measures = pairs.measures;
    const Buffer<Vertex> list =
        select(backend_, exec_, overlaps.measures.size(), [=] RBFMAP_KERNEL(Index pair) { return measures[pair] > 0; });
    const int width = is_pressure ? target.elements.of.space : 1;
    const EntryKeys numbering{target.elements.of.values * width, source.elements.of.values};
    const Index block = pairs.source.most * pairs.target.most * width;
    std::vector<Terms> parts;
    for (Index first = 0; first < list.size(); first += batch_terms / block) {
      const Index count = min(batch_terms / block, list.size() - first);
      Terms terms(backend_, count * block);
      const auto run = [&]<class Body>(Body *) {
        parallel_for(exec_, "integrate pairs", Range1D(count).costing(20 * block * block),
                     Body{pairs, list.data() + first, overlaps.shares.data(), moments.of_elements.data(),
                          corrections.data(), width, is_pressure, numbering, terms.keys.data(), terms.values.data()});
      };
      source_varies   ? target_varies ? run(static_cast<IntegratePair<true, true> *>(nullptr))
                                      : run(static_cast<IntegratePair<true, false> *>(nullptr))
        : target_varies ? run(static_cast<IntegratePair<false, true> *>(nullptr))
                      : run(static_cast<IntegratePair<false, false> *>(nullptr));
      parts.push_back(backend_.assembly().merge(std::move(terms), numbering));
    }
    return backend_.assembly().assemble(std::move(parts), numbering);
  }

  /// Where an element is distorted, or its pieces do not tile it exactly, they give each of its functions a slightly
  /// wrong share. These constants, added to the functions, put that right, and so keep every field's integral.
  Buffer<double> correct(const Pairs &pairs, const Moments &moments, const Overlaps &overlaps)
  {
    const int most = moments.stride;
    const Buffer<double> buffer(backend_, overlaps.measures.size() * most);
    double *integrals = buffer.data();
    parallel_for(
        exec_, "integrate pieces", Range1D(overlaps.measures.size()).costing(300), [=] RBFMAP_KERNEL(Index pair) {
          double sums[most_nodes];
          for (int k = 0; k < most; ++k) {
            sums[k] = 0;
          }
          if (pairs.measures[pair] > 0) {
            const Facet &facet = pairs.source.facets.facets[pairs.sources[pair]];
            const Evaluator functions(pairs.source, facet.element, facet.corners[0]);
            const Shape &other = pairs.target.mesh.shape(pairs.target.facets.facets[pairs.targets[pair]].element);
            const int degree =
                degree_of(pairs.source.functions, functions.element.shape) + degree_of(pairs.target.functions, other);
            pairs.visit_points(pair, degree, [&](Point point, double weight) {
              double values[most_nodes];
              functions(point, values);
              for (int k = 0; k < count_of(pairs.source.functions, functions.element.shape); ++k) {
                sums[k] += weight * values[k];
              }
            });
          }
          for (int k = 0; k < most; ++k) {
            integrals[pair * most + k] = sums[k];
          }
        });
    Buffer<double> result(backend_, moments.of_elements.size());
    double *corrections = result.data();
    const double *weights = moments.of_elements.data();
    const Share *shares = overlaps.shares.data();
    const Vertex *first_facet = pairs.source.facets.first;
    const Index *first = overlaps.first.data();
    parallel_for(exec_, "correct functions", Range1D(result.size()).costing(30), [=] RBFMAP_KERNEL(Index i) {
      const Index e = i / most;
      double measure = 0;
      double sum = 0;
      for (int k = 0; k < most; ++k) {
        measure += weights[e * most + k];
      }
      for (Index pair = first[first_facet[e]]; pair < first[first_facet[e + 1]]; ++pair) {
        sum += integrals[pair * most + i % most];
      }
      corrections[i] = shares[e].found == 1 ? weights[i] / measure - sum / shares[e].pieces : 0;
    });
    return result;
  }

  Csr sample(Integrand target, const Buffer<double> &shares, bool is_pressure, Buffer<double> &coordinates) override
  {
    const ElementsView mesh = target.elements.view();
    const Functions functions = target.functions;
    const double *covered = shares.data();
    const Index elements = target.elements.size();
    const Buffer<Index> sums = prefix_sums<Index>(backend_, exec_, elements, [=] RBFMAP_KERNEL(Index e) {
      return covered[e] > 0 ? Element::rule_size(mesh.shape(e)) : 0;
    });
    const Index *first = sums.data();
    const int most = most_functions(target);
    const int width = is_pressure ? mesh.space : 1;
    const EntryKeys numbering{mesh.values * width, sums.read(elements)};
    double *points = coordinates.reserve(backend_, numbering.columns * mesh.space);
    Terms terms(backend_, numbering.columns * most * width);
    std::uint64_t *keys = terms.keys.data();
    double *entries = terms.values.data();
    parallel_for(exec_, "sample elements", Range1D(elements).costing(1000), [=] RBFMAP_KERNEL(Index e) {
      const Element element(mesh, e);
      const int used = count_of(functions, element.shape);
      const auto write = [&](const auto &turn) {
        for (Index point = first[e]; point < first[e + 1]; ++point) {
          const Element::Sample sample = element.sample(static_cast<int>(point - first[e]));
          const Point factors =
              element.unit_measure() *
              (is_pressure ? -1 * normal_of(sample.extent, element.shape.dimension) : Point{length(sample.extent)});
          double values[most_nodes];
          evaluate(functions, element.shape, sample.at, values);
          turn(values);
          write_point(points, point, mesh.space, element.global_position(sample.at));
          for (int k = 0; k < most * width; ++k) {
            const int node = k / width < used ? k / width : 0;
            keys[point * most * width + k] = numbering(Index{mesh.value(e, node)} * width + k % width, point);
            entries[point * most * width + k] = k / width < used ? values[node] * along(factors, k % width) : 0;
          }
        }
      };
      if (functions == Functions::Duals) {
        const DualBasis duals(element);
        write([&](double *values) { duals.turn(values); });
      } else {
        write([](double *) {});
      }
    });
    return assemble(std::move(terms), numbering);
  }

  Csr fill_between_corners(const Elements &elements) override
  {
    // Each node takes its row from the first element that has it as a corner, or else from the first that has it.
    const ElementsView mesh = elements.view();
    const Index places = elements.nodes.size();
    const auto buffer = Buffer<Index>::zeros(backend_, mesh.values);
    Index *claims = buffer.data();
    parallel_for(exec_, "claim nodes", Range1D(places).costing(5), [=] RBFMAP_KERNEL(Index i) {
      if (const Shape &shape = mesh.shape(i / mesh.stride); i % mesh.stride < shape.nodes) {
        atomic_max(claims + mesh.nodes[i], (i % mesh.stride < shape.corners ? 2 : 1) * places - i);
      }
    });
    const EntryKeys numbering{mesh.values, mesh.values};
    const int most = 1 << elements.dimension;
    Terms terms(backend_, mesh.values * most);
    std::uint64_t *keys = terms.keys.data();
    double *values = terms.values.data();
    parallel_for(exec_, "fill between corners", Range1D(terms.keys.size()).costing(10), [=] RBFMAP_KERNEL(Index i) {
      const Index node = i / most;
      const Index place = (2 * places - claims[node]) % places;
      const Shape &shape = mesh.shape(place / mesh.stride);
      const bool is_parent = claims[node] > 0 && (shape.parents[place % mesh.stride] >> i % most & 1) != 0;
      keys[i] = numbering(node, is_parent ? mesh.value(place / mesh.stride, static_cast<int>(i % most)) : node);
      values[i] = is_parent ? 1.0 / shape.parent_count[place % mesh.stride] : 0;
    });
    return assemble(std::move(terms), numbering);
  }

  Buffer<double> find_reached(const Elements &elements, const Buffer<double> &shares) override
  {
    const ElementsView mesh = elements.view();
    auto result = Buffer<double>::zeros(backend_, mesh.values);
    const double *covered = shares.data();
    double *reached = result.data();
    parallel_for(exec_, "find reached", Range1D(elements.nodes.size()).costing(5), [=] RBFMAP_KERNEL(Index i) {
      if (covered[i / mesh.stride] > 0) {
        atomic_max(reached + mesh.value(i / mesh.stride, static_cast<int>(i % mesh.stride)), 1.0);
      }
    });
    return result;
  }

private:
  Csr assemble(Terms terms, EntryKeys numbering)
  {
    std::vector<Terms> parts;
    parts.push_back(backend_.assembly().merge(std::move(terms), numbering));
    return backend_.assembly().assemble(std::move(parts), numbering);
  }
};

} // namespace

RBFMAP_PROVIDE(integrals, Integrals)

} // namespace rbfmap::kernels
