#include "cells/element_functions.hpp"
#include "runtime/field_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

/// Gauss's rule on a parcel. In a simplex, the collapse costs it up to two degrees.
struct ParcelRule {
  const Shapes &shapes;
  const Shape &shape;
  Parcel parcel;

  [[nodiscard]] RBFMAP_KERNEL int length() const
  {
    return shape.is_quadratic() || shape.is_pyramid || shape.simplex_axes == 3 ? 3 : 2;
  }
  [[nodiscard]] RBFMAP_KERNEL int size() const
  {
    return parcel.is_whole() ? Element::rule_size(shape) : Shapes::rule_size(shape.dimension, length());
  }

  [[nodiscard]] RBFMAP_KERNEL Element::Sample sample(const Element &element, int k) const
  {
    if (parcel.is_whole()) {
      return element.sample(k);
    }
    const QuadraturePoint point = shapes.rule(shape.dimension, 1, length(), k);
    const Point in_box = parcel.low + times(parcel.size, point.at);
    const Point rests = collapse(shape, in_box);
    const Point at = times(in_box, rests);
    return {at, (point.weight * parcel.size.x * parcel.size.y * parcel.size.z * rests.y * rests.z) *
                    element.jacobian(at).extent(shape.dimension)};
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
    const int most = integrand.most_functions();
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
      const double counted = shares != nullptr ? shares[e].counted : 1;
      const double lost = shares != nullptr && counted > 0 ? 1 - shares[e].found / counted : 0;
      Unset<Point[3], most_nodes> sums;
      for (int k = 0; k < most; ++k) {
        sums[k][0] = sums[k][1] = sums[k][2] = {};
      }
      for (int q = 0; q < Element::rule_size(element.shape); ++q) {
        const Element::Sample sample = element.sample(q);
        const double measure = element.shape.sign * element.unit_measure() * length(sample.extent);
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
          terms[(e * most + k) * (width / 3) + block] = counted * (block < 3 ? sums[k][block] : lost * sums[k][1]);
        }
      }
    });
    FieldKernels &fields = backend_.fields();
    const Buffer<double> rows(backend_, result.columns.size());
    fields.sum(fields.group(place_buffer, mesh.values), reinterpret_cast<const double *>(terms), rows.data(), width);
    fields.to_columns(rows.data(), {result.columns.data(), mesh.values, width, mesh.values});
    return result;
  }

  Csr sample(Integrand target, const Buffer<Parcel> &parcel_buffer, bool is_pressure, const double *signs,
             Buffer<double> &coordinates) override
  {
    const ElementsView mesh = target.elements.view();
    const Functions functions = target.functions;
    const Parcel *parcels = parcel_buffer.data();
    const Index count = parcel_buffer.size();
    const Buffer<Index> sums = prefix_sums<Index>(backend_, exec_, count, [=] RBFMAP_KERNEL(Index i) {
      return ParcelRule{*mesh.shapes, mesh.shape(parcels[i].element), parcels[i]}.size();
    });
    const Index *first = sums.data();
    const int most = target.most_functions();
    const int width = is_pressure ? mesh.space : 1;
    const EntryKeys numbering{mesh.values * width, sums.read(count)};
    double *points = coordinates.reserve(backend_, numbering.columns * mesh.space);
    Terms terms(backend_, numbering.columns * most * width);
    std::uint64_t *keys = terms.keys.data();
    double *entries = terms.values.data();
    parallel_for(exec_, "sample elements", Range1D(count).costing(1000), [=] RBFMAP_KERNEL(Index i) {
      const Index e = parcels[i].element;
      const Element element(mesh, e);
      const int used = count_of(functions, element.shape);
      const auto write = [&](const auto &turn) {
        for (Index point = first[i]; point < first[i + 1]; ++point) {
          const Element::Sample sample =
              ParcelRule{*mesh.shapes, element.shape, parcels[i]}.sample(element, static_cast<int>(point - first[i]));
          const Point factors =
              element.unit_measure() *
              (is_pressure ? (signs != nullptr ? -signs[e] : -1) * normal_of(sample.extent, element.shape.dimension)
                           : Point{element.shape.sign * length(sample.extent)});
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

  bool keep_row_sums(double *sums, const Elements &elements, const Buffer<double> &shares,
                     const double *weights) override
  {
    const ElementsView mesh = elements.view();
    const auto lack_buffer = Buffer<Vertex>::zeros(backend_, mesh.values);
    const double *covered = shares.data();
    Vertex *lacks = lack_buffer.data();
    parallel_for(exec_, "find what lacks", Range1D(elements.nodes.size()).costing(5), [=] RBFMAP_KERNEL(Index i) {
      if (covered[i / mesh.stride] < 1 - 1e-6) {
        atomic_max(lacks + mesh.value(i / mesh.stride, static_cast<int>(i % mesh.stride)), 1);
      }
    });
    const auto judge = [=] RBFMAP_KERNEL(Index row) {
      const double sum = sums[row];
      // Twice the weight is no flaw of the geometry, but a source whose cells overlap.
      sums[row] = lacks[row] == 0 && std::fabs(sum - weights[row]) < 0.5 * weights[row] ? sum : weights[row];
      return std::fabs(sums[row] - weights[row]) > 1e-9 * std::fabs(weights[row]) ? 1 : 0;
    };
    return elements.owners.any(parallel_reduce(exec_, "judge rows", Range1D(mesh.values).costing(5), 0, judge, Max{}) !=
                               0);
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
