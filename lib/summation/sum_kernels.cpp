#include "summation/sum_kernels.hpp"
#include "algebra/global_kernels.hpp"
#include "runtime/kernels.hpp"
#include "summation/traversal.hpp"

namespace rbfmap::kernels
{
namespace
{

constexpr int longest = most_nodes_per_axis;

struct Layout : Boxes {
  Points places;
  const Powers *powers;
  const Index *first_place;
  const Index *first_part;
  const Index *first_moment;
  const NewtonTable *table;

  Layout(const Hierarchy &of, const NewtonTable *newton)
      : Boxes(of), places(of.places.view()), powers(of.powers.data()), first_place(of.first_place.data()),
        first_part(of.first_part.data()), first_moment(of.first_moment.data()), table(newton)
  {
  }
};

/// For one part of a box's points: the sums of their weights times each node's product in Newton's form.
template <int Width>
struct FindMoments {
  Layout layout;
  const Vertex *box_of_part;
  Matrix weights;
  Matrix moments;
  int batch;  ///< points at a time
  int stride; ///< of their rows in scratch memory

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Vertex box = box_of_part[team.index()];
    const Grid &grid = layout.grids[box];
    const Index part = team.index() - layout.first_part[box];
    const PlaceRange all = layout.points_of(box);
    const Index end = all.first + min(all.count, (part + 1) * Hierarchy::part);
    const Powers *powers = layout.powers + layout.first_place[box];
    const Index first_moment = layout.first_moment[box] + part * grid.nodes;
    double *products = team.scratch<double>((3 * longest + Width) * stride);
    double *own_weights = products + 3 * longest * stride;
    for (Index first = all.first + part * Hierarchy::part, done = 0; first < end; first += batch, ++done) {
      // The places that fill a tile have no weight.
      const auto count = static_cast<int>(min<Index>(batch, round_up<Index>(end - first, widest_pack)));
      for (int axis = 0; axis < 3; ++axis) {
        double *rows = products + axis * longest * stride;
        const Point gauge = grid.gauge(axis);
        double *coordinates = own_weights;
        team.for_each(count, 1, [&](int p, int) {
          coordinates[p] = dot(gauge, layout.places[first + p] - grid.centre);
          rows[p] = 1;
        });
        for (int n = 1; n * along(grid.costs, axis) < 1; ++n) {
          const double node = layout.table->nodes[n - 1];
          team.for_each(count, 1, [&](int p, int) {
            rows[n * stride + p] = rows[(n - 1) * stride + p] * (coordinates[p] - node);
          });
        }
      }
      team.for_each(count, Width, [&](int p, int c) {
        own_weights[c * stride + p] = weights(first + p, min<Index>(c, weights.columns - 1));
      });
      team.barrier();
      team.for_each(grid.nodes, [&](int node) {
        const double *x = products + powers[node].i * stride;
        const double *y = products + (longest + powers[node].j) * stride;
        const double *z = products + (2 * longest + powers[node].k) * stride;
        double s0 = 0;
        double s1 = 0;
        double s2 = 0;
        RBFMAP_SIMD(reduction(+ : s0, s1, s2))
        for (int p = 0; p < count; ++p) {
          const double product = x[p] * y[p] * z[p];
          s0 += product * own_weights[p];
          if constexpr (Width > 1) {
            s1 += product * own_weights[stride + p];
            s2 += product * own_weights[2 * stride + p];
          }
        }
        const double sums[] = {s0, s1, s2};
        for (int c = 0; c < Width && c < weights.columns; ++c) {
          moments(first_moment + node, c) = sums[c] + (done > 0 ? moments(first_moment + node, c) : 0);
        }
      });
      team.barrier();
    }
  }
};

/// Turns the values at a grid's nodes into the factors of Newton's form, one axis after the other. Given moments, it
/// applies the transpose to them, which gives the nodes' weights.
struct ChangeBasis {
  Layout layout;
  const Vertex *boxes;
  Matrix values;
  Matrix moments;
  int most_nodes;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Vertex box = boxes[team.index() / values.columns];
    const Index c = team.index() % values.columns;
    const int nodes = layout.grids[box].nodes;
    const Index first = layout.first_place[box];
    const Powers *powers = layout.powers + first;
    double *from = team.scratch<double>(most_nodes);
    double *to = team.scratch<double>(most_nodes);
    auto *starts = team.scratch<std::int16_t>(longest * longest); // of each row along the first axis
    auto *lengths = team.scratch<std::uint8_t>(longest * longest);
    team.for_each(longest * longest, [&](int row) { lengths[row] = 0; });
    team.barrier();
    team.for_each(nodes, [&](int node) {
      if (const Powers at = powers[node]; node + 1 == nodes || powers[node + 1].i == 0) {
        starts[at.k * longest + at.j] = static_cast<std::int16_t>(node - at.i);
        lengths[at.k * longest + at.j] = at.i + 1;
      }
      double sum = moments.data == nullptr ? values(first + node, c) : 0;
      for (Index k = layout.first_moment[box]; k < layout.first_moment[box + 1] && moments.data != nullptr;
           k += nodes) {
        sum += moments(k + node, c);
      }
      from[node] = sum;
    });
    team.barrier();
    for (int axis = 0; axis < 3; ++axis) {
      team.for_each(nodes, [&](int node) {
        const Powers at = powers[node];
        const int own = axis == 0 ? at.i : axis == 1 ? at.j : at.k;
        const bool is_transposed = moments.data != nullptr;
        double sum = 0;
        for (int other = is_transposed ? own : 0; other <= (is_transposed ? longest - 1 : own); ++other) {
          const int row = (axis == 2 ? other : at.k) * longest + (axis == 1 ? other : at.j);
          const int i = axis == 0 ? other : at.i;
          if (i >= lengths[row]) {
            break;
          }
          sum += layout.table->differences[max(own, other)][min(own, other)] * from[starts[row] + i];
        }
        to[node] = sum;
      });
      team.barrier();
      double *const done = to;
      to = from;
      from = done;
    }
    team.for_each(static_cast<int>(layout.first_place[box + 1] - first),
                  [&](int node) { values(first + node, c) = node < nodes ? from[node] : 0; });
  }
};

/// Adds to a tile's points the polynomials of all boxes that hold them, by Horner's rule.
template <int Width>
struct EvaluateGrids {
  Layout layout;
  Matrix sums;

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    using Pack = typename AnyTeam::Pack;
    const double *nodes = layout.table->nodes;
    const auto column = [&](int c) { return &sums(0, min<Index>(c, sums.columns - 1)); };
    team.for_each(Hierarchy::tile / AnyTeam::width, [&](int pack) {
      const Index point = team.index() * Hierarchy::tile + pack * AnyTeam::width;
      Pack totals[Width];
      for (int c = 0; c < Width; ++c) {
        totals[c] = team.load(column(c) + point);
      }
      for (Index box = layout.first_tile + team.index(); box > 0; box /= 2) {
        const Index first = layout.first_place[box];
        const Grid &grid = layout.grids[box];
        if (first == layout.first_place[box + 1]) {
          continue;
        }
        const auto coordinate = [&](int axis) {
          const Point gauge = grid.gauge(axis);
          return gauge.x * (team.load(layout.places.axis(0) + point) - grid.centre.x) +
                 gauge.y * (team.load(layout.places.axis(1) + point) - grid.centre.y) +
                 gauge.z * (team.load(layout.places.axis(2) + point) - grid.centre.z);
        };
        const Pack x = coordinate(0);
        const Pack y = coordinate(1);
        const Pack z = coordinate(2);
        Pack volume[Width] = {};
        Pack plane[Width] = {};
        for (Index last = first + grid.nodes - 1; last >= first;) {
          const Powers at = layout.powers[last];
          last -= at.i + 1;
          Pack line[Width] = {};
          for (int i = at.i; i >= 0; --i) {
            for (int c = 0; c < Width; ++c) {
              line[c] = line[c] * (x - nodes[i]) + column(c)[last + 1 + i];
            }
          }
          for (int c = 0; c < Width; ++c) {
            plane[c] = plane[c] * (y - nodes[at.j]) + line[c];
            if (at.j == 0) {
              volume[c] = volume[c] * (z - nodes[at.k]) + plane[c];
              plane[c] = Pack{};
            }
          }
        }
        for (int c = 0; c < Width; ++c) {
          totals[c] += volume[c];
        }
      }
      for (int c = 0; c < Width; ++c) {
        team.store(column(c) + point, totals[c]);
      }
    });
  }
};

/// A task sums one segment of a place's list: the segments take its ranges in turn.
template <class Phi, int Width>
struct SumRanges {
  Phi phi;
  Points rows;
  const Powers *powers;
  const Vertex *list_of;
  const Index *first;
  const PlaceRange *ranges;
  Points columns;
  Matrix weights;
  Matrix sums; ///< has the weights' columns for each segment
  int segments;

  RBFMAP_KERNEL void operator()(Index task) const
  {
    const Index segment = task / rows.size;
    const Index i = task - segment * rows.size;
    const Point row = rows[i];
    const Vertex list = list_of[i / Hierarchy::block];
    const Index end = powers[i].is_used != 0 ? first[list + 1] : 0;
    double s0 = 0;
    double s1 = 0;
    double s2 = 0;
    for (Index k = first[list] + segment; k < end; k += segments) {
      const PlaceRange range = ranges[k];
      const Points part{columns.data + range.first, range.count, columns.stride};
      const double *w0 = &weights(range.first, 0);
      const double *w1 = &weights(range.first, min<Index>(1, weights.columns - 1));
      const double *w2 = &weights(range.first, weights.columns - 1);
      const auto count = static_cast<int>(range.count);
      RBFMAP_SIMD(reduction(+ : s0, s1, s2))
      for (int j = 0; j < count; ++j) {
        const double value = phi(squared_distance(row, part[j]));
        s0 += value * w0[j];
        if constexpr (Width > 1) {
          s1 += value * w1[j];
          s2 += value * w2[j];
        }
      }
    }
    const double totals[] = {s0, s1, s2};
    for (int c = 0; c < Width && c < weights.columns; ++c) {
      sums(i, c + weights.columns * segment) = totals[c];
    }
  }
};

class Sums final : public On<SumKernels>
{
public:
  using On::On;

  void spread(const Hierarchy &of, const NewtonTable *table, InputVectors at_points, Matrix weights,
              Buffer<double> &workspace) override
  {
    const Index points = of.points;
    parallel_for(exec_, "load weights", Range2D(round_up<Index>(points, Hierarchy::tile), weights.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) {
                   weights(i, c) = i < points ? at_points(at_points.item(i), static_cast<int>(c)) : 0;
                 });
    const Layout layout(of, table);
    const Matrix moments{workspace.reserve(backend_, of.moments * weights.columns), of.moments, weights.columns,
                         of.moments};
    // A GPU's rows have an odd length, which puts them into different banks.
    const int batch = exec_.lanes() > 1 ? 32 : 128;
    const int stride = batch + (exec_.lanes() > 1 ? 1 : widest_pack);
    const TeamRange parts{of.box_of_part.size(), ScratchSize{}.add<double>((3 * longest + bundle) * stride), 128,
                          100000};
    with_width(weights.columns, [&](auto width) {
      parallel_for(exec_, "find moments", parts,
                   FindMoments<width>{layout, of.box_of_part.data(), weights, moments, batch, stride});
    });
    change_basis(of, layout, weights, moments);
  }

  void interact(Basis basis, const Hierarchy &rows, const Hierarchy &columns, const Interactions &lists, Matrix weights,
                Matrix sums, Buffer<double> &workspace) override
  {
    // Lists are cut until they fill the executor several times over, but not into less than a range on average.
    const Index ranges_per_list = divide_up(lists.ranges.size(), lists.first.size());
    const auto segments = static_cast<int>(max<Index>(1, min(exec_.ample_tasks() / sums.rows, ranges_per_list)));
    const Index count = segments * sums.columns;
    const Matrix parts =
        segments > 1 ? Matrix{workspace.reserve(backend_, sums.rows * count), sums.rows, count, sums.rows} : sums;
    const Range1D range = Range1D(sums.rows * segments).costing(static_cast<Index>(lists.pairs_per_place / 4));
    visit_any(basis, [&]<class Phi>(Phi phi) {
      with_width(weights.columns, [&](auto width) {
        parallel_for(exec_, "sum pairs", range,
                     SumRanges<Phi, width>{phi, rows.places.view(), rows.powers.data(), rows.list_of.data(),
                                           lists.first.data(), lists.ranges.data(), columns.places.view(), weights,
                                           parts, segments});
      });
    });
    if (segments > 1) {
      backend_.global().add_segments(parts.data, segments, sums);
    }
  }

  void interpolate(const Hierarchy &of, const NewtonTable *table, Matrix sums, OutputVectors at_points) override
  {
    const Layout layout(of, table);
    change_basis(of, layout, sums, {});
    const TeamRange tiles{divide_up<Index>(of.points, Hierarchy::tile), {}, Hierarchy::tile, 20000};
    with_width(sums.columns, [&](auto width) {
      parallel_for(exec_, "evaluate grids", tiles, EvaluateGrids<width>{layout, sums});
    });
    parallel_for(exec_, "store sums", Range2D(of.points, sums.columns), [=] RBFMAP_KERNEL(Index i, Index c) {
      at_points(at_points.item(i), static_cast<int>(c)) = sums(i, c);
    });
  }

private:
  template <class Run>
  static void with_width(Index columns, const Run &run)
  {
    columns == 1 ? run(std::integral_constant<int, 1>{}) : run(std::integral_constant<int, bundle>{});
  }

  void change_basis(const Hierarchy &of, const Layout &layout, Matrix values, Matrix moments)
  {
    const ScratchSize scratch = ScratchSize{}
                                    .add<double>(of.most_nodes)
                                    .add<double>(of.most_nodes)
                                    .add<std::int16_t>(longest * longest)
                                    .add<std::uint8_t>(longest * longest);
    parallel_for(exec_, "change basis", TeamRange{of.used.size() * values.columns, scratch},
                 ChangeBasis{layout, of.used.data(), values, moments, of.most_nodes});
  }
};

} // namespace

RBFMAP_PROVIDE(sums, Sums)

} // namespace rbfmap::kernels
