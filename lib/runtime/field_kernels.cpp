#include "runtime/field_kernels.hpp"
#include "base/short_sorts.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/bundles.hpp"
#include "runtime/select.hpp"

#include <bit>

namespace rbfmap::kernels
{
namespace
{

/// The cost of a body that reads from a scattered address.
constexpr Index scattered = 4;
/// Up to this size, ordering each group by insertion beats sorting all items.
constexpr Vertex largest_small_group = 64;

RBFMAP_INLINE bool is_finite(double value)
{
  return std::fabs(value) < infinity;
}

/// Sums over groups, or their means. A mean adds up the differences from the first member.
template <bool Averages>
struct GroupSums {
  const Vertex *offsets;
  const Vertex *members;
  const Vertex *crowded; ///< null if no group is left to a team
  const Vertex *places;
  const double *from;
  double *to;
  int components;

  [[nodiscard]] RBFMAP_KERNEL double value(Index member, int c) const
  {
    return from[Index{members[member]} * components + c];
  }

  /// Of every `step`-th member, from that at `first` on.
  [[nodiscard]] RBFMAP_KERNEL double part(Index group, int c, int first, int step) const
  {
    const double base = Averages && offsets[group] < offsets[group + 1] ? value(offsets[group], c) : 0;
    double total = 0;
    const Index end = offsets[group + 1];
    for (Index k = offsets[group] + first; k < end; k += Index{loads_abreast} * step) {
      double terms[loads_abreast];
      for (int u = 0; u < loads_abreast; ++u) {
        terms[u] = k + u * step < end ? value(k + u * step, c) : base;
      }
      for (const double term : terms) {
        total += term - base;
      }
    }
    return total;
  }

  RBFMAP_KERNEL void finish(Index group, int c, double total) const
  {
    const Vertex count = offsets[group + 1] - offsets[group];
    to[(places != nullptr ? places[group] : group) * components + c] =
        Averages && count > 0 ? value(offsets[group], c) + total / count : total;
  }

  RBFMAP_KERNEL void operator()(Index group, int c) const
  {
    if (crowded == nullptr || offsets[group + 1] - offsets[group] <= Groups::crowd) {
      finish(group, c, part(group, c, 0, 1));
    }
  }
};

template <bool Averages>
struct CrowdSums {
  GroupSums<Averages> sums;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Index group = sums.crowded[team.index() / sums.components];
    const auto c = static_cast<int>(team.index() % sums.components);
    auto *parts = team.scratch<double>(team.size());
    parts[team.rank()] = sums.part(group, c, team.rank(), team.size());
    team.barrier();
    const double total = team.sum(team.size(), [&](int k) { return parts[k]; });
    team.single([&] { sums.finish(group, c, total); });
  }
};

template <bool Averages>
void sum_groups(const Executor &exec, const char *label, const Groups &groups, const double *from, double *to,
                int components, const Vertex *places)
{
  const GroupSums<Averages> sums{
      groups.offsets.data(), groups.members.data(), groups.crowded.data(), places, from, to, components};
  for_each_value(exec, label, Range1D(groups.size()).costing(3 * scattered), components, sums);
  if (!groups.crowded.empty()) {
    const int threads = groups.largest > 16 * Groups::crowd ? 256 : 64;
    parallel_for(exec, label,
                 TeamRange{groups.crowded.size() * components, ScratchSize{}.add<double>(threads), threads,
                           scattered * Groups::crowd},
                 CrowdSums<Averages>{sums});
  }
}

class Fields final : public On<FieldKernels>
{
public:
  using On::On;

  std::optional<Index> find_beyond(const double *values, Index count, double limit) override
  {
    const Index first = parallel_reduce(
        exec_, "check values", Range1D(count), count,
        [=] RBFMAP_KERNEL(Index i) { return std::fabs(values[i]) <= limit ? count : i; }, Min{});
    return first < count ? std::optional(first) : std::nullopt;
  }

  void inspect(const double *field, Index count, int components, FaultSink sink) override
  {
    parallel_for(exec_, "inspect", Range1D(count * components), [=] RBFMAP_KERNEL(Index i) {
      if (!is_finite(field[i])) {
        raise(sink, i / components, static_cast<int>(i % components));
      }
    });
  }

  void deliver(const double *field, Index count, int components, const Vertex *items, double *to,
               const Fault *input_fault, FaultSink sink) override
  {
    parallel_for(exec_, "deliver", Range1D(count * components), [=] RBFMAP_KERNEL(Index i) {
      const double value = field[i];
      if (input_fault == nullptr || *input_fault == 0) {
        to[items != nullptr ? Index{items[i / components]} * components + i % components : i] = value;
      }
      if (!is_finite(value)) {
        raise(sink, i / components, static_cast<int>(i % components));
      }
    });
  }

  PointBuffer load_points(const double *coordinates, Index count, int dimensions, std::array<bool, 3> dead) override
  {
    PointBuffer result(backend_, count);
    const MutablePoints points = result.mutable_view();
    const bool has_x = !dead[0];
    const bool has_y = !dead[1];
    const bool has_z = !dead[2] && dimensions == 3;
    parallel_for(exec_, "load points", Range1D(count).costing(3), [=] RBFMAP_KERNEL(Index i) {
      const double *from = coordinates + i * dimensions;
      points.set(i, {has_x ? from[0] : 0.0, has_y ? from[1] : 0.0, has_z ? from[2] : 0.0});
    });
    return result;
  }

  void multiply(double factor, const double *from, Index count, double *to) override
  {
    parallel_for(exec_, "multiply", Range1D(count),
                 [=] RBFMAP_KERNEL(Index i) { to[i] = from != nullptr ? factor * from[i] : factor; });
  }

  void add(double factor, const double *others, Index count, double *values) override
  {
    parallel_for(exec_, "add", Range1D(count), [=] RBFMAP_KERNEL(Index i) { values[i] += factor * others[i]; });
  }

  Box find_bounds(Points points) override
  {
    const auto box = [=] RBFMAP_KERNEL(Index i) { return Box{points[i], points[i]}; };
    return parallel_reduce(exec_, "find bounds", Range1D(points.size).costing(3), Box{}, box, Sum{});
  }

  PointBuffer sample_points(Points points, Index step) override
  {
    PointBuffer result(backend_, divide_up(points.size, step));
    const MutablePoints sample = result.mutable_view();
    parallel_for(exec_, "sample points", Range1D(sample.size),
                 [=] RBFMAP_KERNEL(Index i) { sample.set(i, points[i * step]); });
    return result;
  }

  Buffer<Vertex> count_up(Index count) override
  {
    Buffer<Vertex> result(backend_, count);
    Vertex *numbers = result.data();
    parallel_for(exec_, "count up", Range1D(count),
                 [=] RBFMAP_KERNEL(Index i) { numbers[i] = static_cast<Vertex>(i); });
    return result;
  }

  Buffer<Vertex> invert(const Buffer<Vertex> &permutation) override
  {
    Buffer<Vertex> result(backend_, permutation.size());
    const Vertex *from = permutation.data();
    Vertex *to = result.data();
    parallel_for(exec_, "invert", Range1D(result.size()).costing(scattered),
                 [=] RBFMAP_KERNEL(Index i) { to[from[i]] = static_cast<Vertex>(i); });
    return result;
  }

  Buffer<Vertex> list_nonzero(const Buffer<Vertex> &values) override
  {
    const Vertex *all = values.data();
    return select(backend_, exec_, values.size(), [=] RBFMAP_KERNEL(Index i) { return all[i] != 0; });
  }

  void mark(const Buffer<Vertex> &indices, const Flags &flags) override
  {
    const auto claims = Buffer<Vertex>::zeros(backend_, flags.size());
    const Vertex *listed = indices.data();
    Vertex *claimed = claims.data();
    std::uint8_t *marks = flags.data();
    parallel_for(exec_, "mark listed", Range1D(indices.size()).costing(3),
                 [=] RBFMAP_KERNEL(Index i) { atomic_max(claimed + listed[i], 1); });
    parallel_for(exec_, "add marks", Range1D(flags.size()),
                 [=] RBFMAP_KERNEL(Index i) { marks[i] |= static_cast<std::uint8_t>(claimed[i]); });
  }

  void look_up(const Buffer<Vertex> &table, Buffer<Vertex> &indices) override
  {
    const Vertex *entries = table.data();
    Vertex *values = indices.data();
    parallel_for(exec_, "look up", Range1D(indices.size()).costing(scattered),
                 [=] RBFMAP_KERNEL(Index i) { values[i] = entries[values[i]]; });
  }

  Groups group(const Buffer<Vertex> &group_of, Index groups) override
  {
    // Atomic counts of a few large groups would wait for each other.
    if (group_of.size() > largest_small_group * groups) {
      return group_by_sorting(group_of, groups);
    }
    const Range1D items = Range1D(group_of.size()).costing(2 * scattered);
    const auto size_buffer = Buffer<Vertex>::zeros(backend_, groups);
    const Vertex *labels = group_of.data();
    Vertex *sizes = size_buffer.data();
    parallel_for(exec_, "count members", items, [=] RBFMAP_KERNEL(Index i) { atomic_add(sizes + labels[i], 1); });
    const auto size_of = [=] RBFMAP_KERNEL(Index g) { return sizes[g]; };
    const Vertex largest = parallel_reduce(exec_, "largest group", Range1D(groups), 0, size_of, Max{});
    if (largest > largest_small_group) {
      return group_by_sorting(group_of, groups);
    }
    Groups result{prefix_sums<Vertex>(backend_, exec_, groups, size_of), {backend_, items.size()}, largest};
    const Vertex *offsets = result.offsets.data();
    Vertex *members = result.members.data();
    parallel_for(exec_, "list members", items, [=] RBFMAP_KERNEL(Index i) {
      members[offsets[labels[i] + 1] - atomic_add(sizes + labels[i], -1)] = static_cast<Vertex>(i);
    });
    parallel_for(exec_, "order members", Range1D(groups).costing(2 * scattered),
                 [=] RBFMAP_KERNEL(Index g) { insertion_sort(members + offsets[g], offsets[g + 1] - offsets[g]); });
    return result;
  }

  Groups group_by_sorting(const Buffer<Vertex> &group_of, Index groups)
  {
    const Index count = group_of.size();
    Groups result{{backend_, groups + 1}, count_up(count)};
    const Buffer<std::uint64_t> buffer(backend_, count);
    const Vertex *labels = group_of.data();
    std::uint64_t *keys = buffer.data();
    Vertex *offsets = result.offsets.data();
    parallel_for(exec_, "group keys", Range1D(count), [=] RBFMAP_KERNEL(Index i) { keys[i] = labels[i]; });
    backend_.sort(keys, result.members.data(), count, std::bit_width(static_cast<std::uint64_t>(groups)));
    parallel_for(exec_, "find groups", Range1D(groups + 1).costing(50), [=] RBFMAP_KERNEL(Index g) {
      offsets[g] = static_cast<Vertex>(lower_bound(keys, count, static_cast<std::uint64_t>(g)));
    });
    const auto size_of = [=] RBFMAP_KERNEL(Index g) { return offsets[g + 1] - offsets[g]; };
    result.largest = parallel_reduce(exec_, "largest group", Range1D(groups), 0, size_of, Max{});
    if (result.largest > Groups::crowd) {
      result.crowded =
          select(backend_, exec_, groups, [=] RBFMAP_KERNEL(Index g) { return size_of(g) > Groups::crowd; });
    }
    return result;
  }

  void gather(const Buffer<Vertex> &indices, const double *from, double *to, int components) override
  {
    const Vertex *source = indices.data();
    for_each_value(
        exec_, "gather", Range1D(indices.size()).costing(scattered), components,
        [=] RBFMAP_KERNEL(Index i, int c) { to[i * components + c] = from[Index{source[i]} * components + c]; });
  }

  void ship(Shipment shipment, const double *from, double *to, int components) override
  {
    for_each_value(exec_, "ship values", Range1D(shipment.count).costing(4), components,
                   [=] RBFMAP_KERNEL(Index i, int c) {
                     const Index source = shipment.sources != nullptr ? shipment.sources[i] : i;
                     const Index place = shipment.places != nullptr ? shipment.places[i] : i;
                     const double weight = shipment.weights != nullptr ? shipment.weights[place] : 1;
                     to[place * components + c] = source >= 0 ? weight * from[source * components + c] : 0;
                   });
  }

  void sum(const Groups &groups, const double *from, double *to, int components, const Vertex *places) override
  {
    sum_groups<false>(exec_, "sum groups", groups, from, to, components, places);
  }

  void sum_in_pieces(const Groups &groups, const double *from, double *to, int components) override
  {
    constexpr Vertex length = Groups::crowd;
    if (groups.largest <= length * length) {
      return sum(groups, from, to, components, nullptr);
    }
    const Index count = groups.size();
    const Vertex *offsets = groups.offsets.data();
    const Buffer<Vertex> sums = prefix_sums<Vertex>(
        backend_, exec_, count, [=] RBFMAP_KERNEL(Index g) { return divide_up(offsets[g + 1] - offsets[g], length); });
    const Buffer<Vertex> group_of(backend_, sums.read(count));
    const Groups pieces{{backend_, group_of.size() + 1}, Buffer<Vertex>::copy_of(backend_, groups.members), length};
    const Vertex *first = sums.data();
    Vertex *owners = group_of.data();
    Vertex *starts = pieces.offsets.data();
    parallel_for(exec_, "cut groups", Range1D(pieces.offsets.size()).costing(50), [=] RBFMAP_KERNEL(Index piece) {
      const Index g = find_owner(first, count + 1, piece);
      starts[piece] = offsets[g] + static_cast<Vertex>(piece - first[g]) * length;
      if (g < count) {
        owners[piece] = static_cast<Vertex>(g);
      }
    });
    const Buffer<double> parts(backend_, pieces.size() * components);
    sum(pieces, from, parts.data(), components, nullptr);
    sum(group(group_of, count), parts.data(), to, components, nullptr);
  }

  void average(const Groups &groups, const double *from, double *to, int components) override
  {
    sum_groups<true>(exec_, "average groups", groups, from, to, components, nullptr);
  }

  void share(const Groups &groups, const Buffer<Vertex> &group_of, const double *from, double *to,
             int components) override
  {
    const Vertex *offsets = groups.offsets.data();
    const Vertex *labels = group_of.data();
    for_each_value(exec_, "share groups", Range1D(group_of.size()).costing(2 * scattered), components,
                   [=] RBFMAP_KERNEL(Index i, int c) {
                     const Index g = labels[i];
                     to[i * components + c] = from[g * components + c] / (offsets[g + 1] - offsets[g]);
                   });
  }

  /// Sums in levels, each a fixed number of times shorter than the last, so that the host need not wait for any.
  void integrate(const Buffer<double> &weights, const double *field, int components, Integral *integrals,
                 Buffer<Integral> &workspace) override
  {
    constexpr Index fan = 64;
    const double *weight = weights.data();
    const Integral *from = nullptr;
    Integral *next = workspace.reserve(backend_, (weights.size() / (fan - 1) + 8) * components);
    Index count = weights.size();
    do {
      const Index sums = max<Index>(divide_up(count, fan), 1);
      Integral *to = sums == 1 ? integrals : next;
      parallel_for(exec_, "integrate", Range2D(sums, components).costing(fan), [=] RBFMAP_KERNEL(Index sum, Index c) {
        Integral total;
        for (Index i = sum * fan; i < min((sum + 1) * fan, count); ++i) {
          const double value = from != nullptr ? from[i * components + c].value : weight[i] * field[i * components + c];
          total.value += value;
          total.magnitude +=
              from != nullptr ? from[i * components + c].magnitude : weight[i] * std::fabs(field[i * components + c]);
        }
        to[sum * components + c] = total;
      });
      from = to;
      next += sums * components;
      count = sums;
    } while (count > 1);
  }

  void rescale(const Integral *wanted, const Integral *have, double *field, Index count, int components,
               FaultSink sink) override
  {
    parallel_for(exec_, "rescale", Range1D(max<Index>(count, 1)).costing(4), [=] RBFMAP_KERNEL(Index i) {
      for (int c = 0; c < components; ++c) {
        const Integral want = wanted[c];
        const Integral got = have[c];
        if (i == 0 && got.magnitude == 0 && want.value != 0) {
          raise(sink, 0, c);
        }
        if (i < count && got.magnitude != 0) {
          double &value = field[i * components + c];
          // Where all values have one sign, the ratio is exactly 1 or -1, so that the first term cancels.
          value =
              (value - got.value / got.magnitude * std::fabs(value)) + want.value / got.magnitude * std::fabs(value);
        }
      }
    });
  }

  void to_columns(const double *field, Matrix columns) override
  {
    parallel_for(exec_, "to columns", Range2D(columns.rows, columns.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) { columns(i, c) = field[i * columns.columns + c]; });
  }

  void from_columns(Matrix columns, double *field) override
  {
    parallel_for(exec_, "from columns", Range2D(columns.rows, columns.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) { field[i * columns.columns + c] = columns(i, c); });
  }
};

} // namespace

RBFMAP_PROVIDE(fields, Fields)

} // namespace rbfmap::kernels
