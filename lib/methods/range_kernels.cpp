#include "methods/range_kernels.hpp"
#include "clusters/cluster_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

class Ranges final : public On<RangeKernels>
{
public:
  using On::On;

  Neighborhoods of_clusters(const Cover &cover, const Slots &slots, const Buffer<Vertex> &positions,
                            Index centres) override
  {
    const Index clusters = cover.charts.size();
    Neighborhoods result{copy_pattern(clusters, centres, cover.centres.data(), clusters * cover.size),
                         {backend_, positions.size()}};
    Index *offsets = result.members.offsets.data();
    const Index size = cover.size;
    parallel_for(exec_, "space rows", Range1D(clusters + 1), [=] RBFMAP_KERNEL(Index i) { offsets[i] = i * size; });
    const Vertex *position = positions.data();
    const Vertex *begins = slots.by_site.offsets.data();
    const Vertex *members = slots.by_site.members.data();
    const Vertex *first = slots.first.data();
    const double *weights = slots.weights.data();
    Vertex *chosen = result.of_site.data();
    parallel_for(exec_, "choose clusters", Range1D(positions.size()).costing(60), [=] RBFMAP_KERNEL(Index site) {
      Vertex best = -1;
      for (Vertex k = begins[position[site]]; k < begins[position[site] + 1]; ++k) {
        // Equal weights, which grids have, differ by round-off between executors.
        best = best < 0 || weights[members[k]] > weights[best] + 1e-9 ? members[k] : best;
      }
      chosen[site] = static_cast<Vertex>(find_owner(first, clusters, best));
    });
    return result;
  }

  Neighborhoods of_rows(const Csr &matrix, const Buffer<Vertex> &sites) override
  {
    Neighborhoods result{copy_pattern(matrix.rows(), matrix.columns, matrix.indices.data(), matrix.indices.size()),
                         backend_.fields().invert(sites)};
    backend_.copy(result.members.offsets.data(), matrix.offsets.data(), matrix.offsets.size() * sizeof(Index));
    return result;
  }

  void find_ranges(const Csr &members, const double *field, double *ranges, int components) override
  {
    const Index *offsets = members.offsets.data();
    const Vertex *indices = members.indices.data();
    parallel_for(exec_, "find ranges", Range2D(components, members.rows()).costing(60),
                 [=] RBFMAP_KERNEL(Index c, Index row) {
                   double low = infinity;
                   double high = -infinity;
                   for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
                     low = min(low, field[Index{indices[k]} * components + c]);
                     high = max(high, field[Index{indices[k]} * components + c]);
                   }
                   ranges[2 * (row * components + c)] = low;
                   ranges[2 * (row * components + c) + 1] = high;
                 });
  }

  void span_to_zero(const double *values, Index count, double *ranges) override
  {
    parallel_for(exec_, "span to zero", Range1D(count), [=] RBFMAP_KERNEL(Index i) {
      ranges[2 * i] = min(values[i], 0.0);
      ranges[2 * i + 1] = max(values[i], 0.0);
    });
  }

private:
  /// All but the offsets.
  Csr copy_pattern(Index rows, Index columns, const Vertex *indices, Index count)
  {
    Csr result{columns, {backend_, rows + 1}, {backend_, count}, {backend_, count}};
    backend_.copy(result.indices.data(), indices, count * sizeof(Vertex));
    backend_.fields().multiply(1, nullptr, count, result.values.data());
    return result;
  }
};

} // namespace

RBFMAP_PROVIDE(ranges, Ranges)

} // namespace rbfmap::kernels
