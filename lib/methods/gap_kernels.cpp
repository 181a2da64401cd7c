#include "methods/gap_kernels.hpp"
#include "base/hash.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/bundles.hpp"
#include "runtime/select.hpp"

#include <cstring>

namespace rbfmap::kernels
{
namespace
{

RBFMAP_INLINE double sum_of_magnitudes(Point vector)
{
  return std::fabs(vector.x) + std::fabs(vector.y) + std::fabs(vector.z);
}

RBFMAP_INLINE Magnitudes magnitudes_of(Point vector)
{
  const Point squares = times(vector, vector);
  return {squares, clamp(squares, 4), dot(vector, vector), sum_of_magnitudes(vector)};
}

RBFMAP_INLINE std::uint32_t scrambled(Point point)
{
  std::uint32_t words[6];
  memcpy(words, &point, sizeof(words));
  std::uint32_t hash = 0;
  for (const std::uint32_t word : words) {
    hash = scramble(hash ^ word);
  }
  return hash;
}

/// A team adds up three columns times some components over a run of items. Its threads take the components side by
/// side, and the items in strands whose number is the same for any field.
struct AddRun {
  static constexpr int strands = 32;
  static constexpr int most_components = 8;

  Columns columns;
  const double *values;
  Index run;
  int components;
  double *totals;

  [[nodiscard]] RBFMAP_KERNEL int parts() const { return divide_up(components, +most_components); }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const int first = static_cast<int>(team.index() % parts()) * most_components;
    const int width = min(components - first, +most_components);
    const int column = 3 * static_cast<int>(team.index() / parts() % (columns.count / 3));
    const Index number = team.index() / parts() / (columns.count / 3);
    const Points points{columns.points.axis(column), columns.points.size, columns.points.stride};
    const Index end = min((number + 1) * run, points.size);
    auto *sums = team.scratch<Point>(strands * width);
    team.for_each(strands * width, [&](int task) {
      Point sum;
      RBFMAP_GPU_UNROLL(8)
      for (Index i = number * run + task / width; i < end; i += strands) {
        const Point row = columns.are_images ? columns.affine(points[i]) : points[i];
        const double value = values != nullptr ? values[i * components + first + task % width] : 1;
        sum = sum + value * row;
      }
      sums[task] = sum;
    });
    team.barrier();
    team.for_each(3 * width, [&](int task) {
      double total = 0;
      for (int strand = 0; strand < strands; ++strand) {
        total += along(sums[strand * width + task / 3], task % 3);
      }
      totals[(number * components + first + task / 3) * columns.count + column + task % 3] = total;
    });
  }
};

class Gaps final : public On<GapKernels>
{
public:
  using On::On;

  void transform(Points from, const Affine &affine, MutablePoints to) override
  {
    parallel_for(exec_, "transform points", Range1D(from.size).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { to.set(i, affine(from[i])); });
  }

  Buffer<double> interleave(Points from, const Affine &affine) override
  {
    Buffer<double> result(backend_, 3 * from.size);
    double *to = result.data();
    parallel_for(exec_, "interleave images", Range1D(from.size).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { write_point(to, i, 3, affine(from[i])); });
    return result;
  }

  void subtract(const double *field, MutablePoints points) override
  {
    parallel_for(exec_, "subtract images", Range1D(points.size).costing(3),
                 [=] RBFMAP_KERNEL(Index i) { points.set(i, points[i] - read_point(field, i, 3)); });
  }

  Magnitudes limit(MutablePoints vectors, Point per_whole, double limit, Point factors, Points sites,
                   Box among) override
  {
    const auto shorten = [=] RBFMAP_KERNEL(Index i) {
      const Point vector = vectors[i];
      double width = length(times(per_whole, vector));
      if (sites.size > 0) {
        const Point site = sites[i];
        const Point nearest{clamp(site.x, among.low.x, among.high.x), clamp(site.y, among.low.y, among.high.y),
                            clamp(site.z, among.low.z, among.high.z)};
        width = min(width, length(times(per_whole, site - nearest)));
      }
      const double share = min(clamp(2 - width, 0, 1), limit / max(sum_of_magnitudes(vector), limit));
      vectors.set(i, share * vector);
      return magnitudes_of((1 - share) * times(factors, vector));
    };
    return parallel_reduce(exec_, "limit gaps", Range1D(vectors.size).costing(8), Magnitudes{}, shorten, Sum{});
  }

  Magnitudes measure(Points vectors, Point factors) override
  {
    const auto magnitudes = [=] RBFMAP_KERNEL(Index i) { return magnitudes_of(times(factors, vectors[i])); };
    return parallel_reduce(exec_, "measure gaps", Range1D(vectors.size).costing(4), Magnitudes{}, magnitudes, Sum{});
  }

  void fill_noise(Points points, double *values) override
  {
    parallel_for(exec_, "fill noise", Range1D(points.size).costing(10),
                 [=] RBFMAP_KERNEL(Index i) { values[i] = scrambled(points[i]) >> 31 != 0 ? 1 : -1; });
  }

  Buffer<Vertex> pick(Points points, double share) override
  {
    return select(backend_, exec_, points.size,
                  [=] RBFMAP_KERNEL(Index i) { return scrambled(points[i]) < share * 0x1p32; });
  }

  void multiply_transposed(const Columns &columns, const double *field, int components, double *sums,
                           Buffer<double> &workspace) override
  {
    // Both levels then have runs of about the same length.
    const auto run = max<Index>(static_cast<Index>(std::sqrt(columns.points.size)), 256);
    const Index runs = divide_up(columns.points.size, run);
    const int count = columns.count * components;
    double *parts = workspace.reserve(backend_, runs * count);
    const AddRun add{columns, field, run, components, parts};
    const int threads = AddRun::strands * min(components, +AddRun::most_components);
    const Index teams = runs * (columns.count / 3) * add.parts();
    parallel_for(exec_, "add runs", TeamRange{teams, ScratchSize{}.add<Point>(threads), threads, 3 * run}, add);
    parallel_for(exec_, "add up runs", TeamRange{count, {}, 32, runs}, [=] RBFMAP_KERNEL(Team & team) {
      const double total = team.sum(static_cast<int>(runs), [&](Index k) { return parts[k * count + team.index()]; });
      team.single([&] { sums[team.index()] = total; });
    });
  }

  void add_product(const Columns &columns, const double *sums, double *field, int components) override
  {
    for_each_value(exec_, "add gap term", Range1D(columns.points.size).costing(2), components,
                   [=] RBFMAP_KERNEL(Index i, int c) {
                     const Point row = columns.are_images ? columns.affine(columns.points[i]) : columns.points[i];
                     field[i * components + c] += dot(row, {sums[3 * c], sums[3 * c + 1], sums[3 * c + 2]});
                   });
  }
};

} // namespace

RBFMAP_PROVIDE(gaps, Gaps)

} // namespace rbfmap::kernels
