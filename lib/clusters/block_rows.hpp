#pragma once

// What happens before and after an interpolant has found a site's row, whichever its function is.

#include "clusters/corners.hpp"
#include "instructions/tile_rows.hpp"

namespace rbfmap::kernels
{

/// What is known of a site, or the first four of a centre. The spare entry is the interpolant's.
enum Entry : std::uint8_t { Coordinates, Spare = 3, Weight, Own, Entries };

RBFMAP_INLINE Point point_in(Lanes points, int lane)
{
  return {points[0][lane], points[1][lane], points[2][lane]};
}

RBFMAP_INLINE void put_point(Lanes points, int lane, Point point)
{
  points[0][lane] = point.x;
  points[1][lane] = point.y;
  points[2][lane] = point.z;
}

/// The coordinates of some rows' points.
template <class AnyTeam>
struct RowPoints {
  using Value = typename AnyTeam::Pack;

  Value x;
  Value y;
  Value z;

  RBFMAP_KERNEL explicit RowPoints(Lanes points)
      : x(Tiles<AnyTeam>::load_rows(points[0])), y(Tiles<AnyTeam>::load_rows(points[1])),
        z(Tiles<AnyTeam>::load_rows(points[2]))
  {
  }

  [[nodiscard]] RBFMAP_KERNEL Value squared_distance(Point to) const
  {
    return (x - to.x) * (x - to.x) + (y - to.y) * (y - to.y) + (z - to.z) * (z - to.z);
  }
};

/// A solve of some patches of a set.
struct SolveTask {
  ClusterInputs inputs;
  Batch batch;
  const Patch *patches;
  const Chart *charts;
  BlockColumns columns;
  Amplification *amplifications;

  SolveTask(const ClusterSet &set, const ClusterInputs &own_inputs, Batch own_batch)
      : inputs(own_inputs), batch(own_batch), patches(set.patches.data()), charts(set.charts.data()),
        columns(set.columns()), amplifications(set.amplifications.data())
  {
  }
};

/// One team's part of that.
template <class AnyTeam>
class BlockRows
{
  using Ops = Tiles<AnyTeam>;
  using Value = typename Ops::Value;

public:
  static ScratchSize add_scratch(ScratchSize scratch, int room) { return scratch.add<double>(4 * stride_for(room)); }

  /// `room` is the set's size, rounded up to whole tiles.
  RBFMAP_KERNEL BlockRows(AnyTeam &team, const SolveTask &task, int room)
      : patch(task.patches[task.batch.patches[team.index()]]), chart(task.charts[patch.cluster]),
        list(task.columns.lists + Index{patch.cluster} * task.columns.size), task_(task),
        room_(room), barycentric_{team.template scratch<double>(4 * stride_for(room)), stride_for(room)}
  {
  }

  /// A barrier must follow before `finish`.
  RBFMAP_KERNEL void prepare() const
  {
    const BlockColumns &columns = task_.columns;
    if (columns.corner_count > 0 && AnyTeam::rank() < room_) {
      const Points centres = task_.inputs.centres;
      const Simplex simplex = simplex_of(centres, columns.corners + Index{patch.cluster} * ClusterSet::corner_count);
      AnyTeam::for_each(room_, [&](int j) {
        simplex.write_coordinates(centres[list[min(j, columns.size - 1)]], barycentric_[0] + j, barycentric_.stride);
      });
    }
  }

  /// Finds the weight of a row's site, and which centre it lies on: -1 for none. Calls `locate(local, foot)` with its
  /// place in the chart. Rows past the last repeat that.
  template <class Locate>
  RBFMAP_KERNEL void place(int row, Lanes entries, const Locate &locate) const
  {
    const ClusterInputs &inputs = task_.inputs;
    const Vertex slot = patch.first_slot + min(row, patch.rows - 1);
    const Vertex site = inputs.site(slot);
    const Point point = inputs.sites[site];
    const Point local = chart.local(point);
    const Point foot = chart.foot(local);
    locate(local, foot);
    const double weight = inputs.slot_weights != nullptr ? inputs.slot_weights[slot] : 1.0;
    *entries[Weight] = weight;
    *entries[Own] = -1;
    if (inputs.anchors == nullptr) {
      return;
    }
    const Vertex anchor = inputs.anchors[site];
    const double square = squared_distance(point, inputs.centres[anchor]);
    for (int j = 0; square == 0 && j < chart.count; ++j) {
      *entries[Own] = list[j] == anchor ? j : *entries[Own];
    }
    // A cluster that does not span the site has a weight far below this, unless no other serves it.
    if (weight > 1e-6) {
      inputs.note_if_far(chart, site, local, foot);
    }
  }

  /// Gives the rows from `first` on their final form, with an amplification of at most the limit, and writes them.
  /// A leverage is the part of a left-out centre's unit vector that is a polynomial.
  template <class Rows>
  RBFMAP_KERNEL void finish(int first, Rows &rows, Lanes sites, Lanes centres, Value leverage, double limit)
  {
    const Value one = Ops::all(1);
    const Value zero{};
    const Value own = Ops::load_rows(sites[Own]);
    Value sum = sum_entries(rows, [](int, Value entry) { return entry < 0 ? -entry : entry; });
    Value share = one;
    if (task_.inputs.leave_out) {
      // The row over its diagonal entry gives the others' weights; see methods/global/leave_one_out.cpp. At a leverage
      // of 1, the polynomial cannot do without the centre.
      const Value diagonal = sum_entries(rows, [&](int j, Value entry) { return own == Ops::all(j) ? entry : zero; });
      share = leverage > 1 - 1e-8 ? zero : one;
      sum = share > 0 ? sum / (diagonal < 0 ? -diagonal : diagonal) - 1 : one;
      for_each_entry(rows, [&](int, Value &entry) { entry = -entry / diagonal; });
    } else if (task_.inputs.smoothing == 0 && Ops::any_positive(own + 1)) { // The centre's value, without round-off.
      for_each_entry(rows, [&](int j, Value &entry) { entry = own < 0 ? entry : own == Ops::all(j) ? one : zero; });
      sum = own < 0 ? sum : one;
    }
    sum = sum < infinity ? sum : Ops::all(infinity);
    amplification_ = sum > amplification_ ? sum : amplification_;
    if (Ops::any_positive(sum > limit ? one : 1 - share)) {
      share = sum > limit ? (limit - 1) / (sum - 1) : share;
      blend_with_average(rows, RowPoints<AnyTeam>(sites), centres, task_.inputs.leave_out ? own : -one, share);
    }
    finish_plain(first, rows, sites);
  }

  /// Writes the rows from `first` on as they are, times their weights.
  template <class Rows>
  RBFMAP_KERNEL void finish_plain(int first, Rows &rows, Lanes sites) const
  {
    if (task_.batch.blocks != nullptr) {
      write(first, rows, Ops::load_rows(sites[Weight]));
    }
  }

  /// Raises a figure to the largest amplification of the finished rows, before any limit.
  RBFMAP_KERNEL void record(double *largest) const
  {
    const double amplification = Ops::largest(amplification_);
    if (Ops::row() + Ops::member() == 0 && amplification > 0) {
      atomic_max(largest, amplification);
    }
  }

  const Patch patch;
  const Chart &chart;
  const Vertex *const list;

private:
  /// Keeps a share of a row, and makes up the rest with an average of the nearest centres, whose amplification is 1.
  template <class Rows>
  RBFMAP_KERNEL void blend_with_average(Rows &rows, const RowPoints<AnyTeam> &sites, Lanes centres, Value excluded,
                                        Value share) const
  {
    const Value zero{};
    const auto weight = [&](int j) {
      const Value square = sites.squared_distance(point_in(centres, j)) + 1e-30;
      const Value weights =
          Ops::each_row(square, [](int, double &number) { number = plain_quotient(1, number * number); });
      return j >= chart.count ? zero : excluded == Ops::all(j) ? zero : weights;
    };
    const auto kept = [&](int j, Value entry) {
      return excluded == Ops::all(j) ? zero : share > 0 ? share * entry : zero;
    };
    const Value rest = (1 - sum_entries(rows, kept)) / sum_entries(rows, [&](int j, Value) { return weight(j); });
    const bool has_others = chart.count > 1 || !task_.inputs.leave_out; // a centre of no cell has no error
    for_each_entry(rows, [&](int j, Value &entry) {
      entry = !has_others               ? zero
              : excluded == Ops::all(j) ? Ops::all(-1)
              : share < 1               ? kept(j, entry) + rest * weight(j)
                                        : entry;
    });
  }

  template <class Rows>
  RBFMAP_KERNEL void write(int first, Rows &rows, Value weight) const
  {
    const int count = patch.rows - first;
    const Index row = patch.first_row + first - task_.batch.first_row;
    const auto write_tiles = [&](auto *block, int stride, const auto &take) {
      for_each_tile(rows.size(), [&](int t) { Ops::write(take(t), count, block + t * tile_size, stride); });
      for (int j = rows.size() * tile_size; j < room_; j += tile_size) {
        Ops::write(typename Ops::Tile{}, count, block + j, stride);
      }
    };
    for_each_entry(rows, [&](int, Value &entry) { entry *= weight; });
    if (task_.columns.corner_count == 0) {
      return write_tiles(static_cast<double *>(task_.batch.blocks) + row * room_, room_,
                         [&](int t) { return rows[t]; });
    }
    const int stride = ClusterSet::corner_count + room_;
    float *block = static_cast<float *>(task_.batch.blocks) + row * stride;
    typename Ops::Slim at_corners{};
    write_tiles(block + ClusterSet::corner_count, stride, [&](int t) {
      typename Ops::Tile rounded = rows[t];
      typename Ops::Tile rest = rounded;
      RBFMAP_UNROLL
      for (int h = 0; h < rest.held; ++h) {
        rounded.entries[h] =
            Ops::each_row(rest.entries[h], [](int, double &number) { number = round_to_float(number); });
        rest.entries[h] -= rounded.entries[h];
      }
      Ops::add_product(at_corners, rest, Thin{barycentric_.lane(t * tile_size)});
      return rounded;
    });
    Ops::write(at_corners, count, block, stride);
  }

  const SolveTask &task_;
  int room_;
  Lanes barycentric_;
  Value amplification_{};
};

} // namespace rbfmap::kernels
