#include "algebra/assembly_kernels.hpp"
#include "runtime/select.hpp"

#include <limits>

namespace rbfmap::kernels
{
namespace
{

class Assembly final : public On<AssemblyKernels>
{
public:
  using On::On;

  Terms merge(Terms terms, EntryKeys numbering) override
  {
    const Index count = terms.keys.size();
    if (count >= std::numeric_limits<Vertex>::max()) {
      throw Error(ErrorCode::InvalidInput, "The mapping has more than 2^31 weights. Map the meshes in parts.");
    }
    const Buffer<Vertex> order_buffer(backend_, count);
    Vertex *order = order_buffer.data();
    std::uint64_t *keys = terms.keys.data();
    parallel_for(exec_, "number terms", Range1D(count),
                 [=] RBFMAP_KERNEL(Index i) { order[i] = static_cast<Vertex>(i); });
    if (count > 1) {
      backend_.sort(keys, order, count, numbering.column_bits + std::bit_width<std::uint64_t>(numbering.rows));
    }
    const Buffer<Vertex> head_buffer =
        select(backend_, exec_, count, [=] RBFMAP_KERNEL(Index i) { return i == 0 || keys[i] != keys[i - 1]; });
    Terms merged(backend_, head_buffer.size());
    const Vertex *heads = head_buffer.data();
    const double *values = terms.values.data();
    std::uint64_t *distinct = merged.keys.data();
    double *sums = merged.values.data();
    parallel_for(exec_, "merge terms", Range1D(head_buffer.size()).costing(10), [=] RBFMAP_KERNEL(Index i) {
      double sum = 0;
      for (Index k = heads[i]; k < count && keys[k] == keys[heads[i]]; ++k) {
        sum += values[order[k]];
      }
      distinct[i] = keys[heads[i]];
      sums[i] = sum;
    });
    return merged;
  }

  Csr assemble(std::vector<Terms> parts, EntryKeys numbering) override
  {
    Terms all = parts.size() == 1 ? std::move(parts[0]) : merge(join(std::move(parts)), numbering);
    const Index count = all.keys.size();
    Csr matrix{numbering.columns, {backend_, numbering.rows + 1}, {backend_, count}, std::move(all.values)};
    const std::uint64_t *keys = all.keys.data();
    Index *offsets = matrix.offsets.data();
    Vertex *indices = matrix.indices.data();
    parallel_for(exec_, "find rows", Range1D(numbering.rows + 1).costing(50),
                 [=] RBFMAP_KERNEL(Index row) { offsets[row] = lower_bound(keys, count, numbering(row, 0)); });
    parallel_for(exec_, "list columns", Range1D(count),
                 [=] RBFMAP_KERNEL(Index k) { indices[k] = static_cast<Vertex>(keys[k] & (numbering(1, 0) - 1)); });
    return matrix;
  }

  void divide_rows(const Csr &matrix, const double *divisors) override
  {
    const Index *offsets = matrix.offsets.data();
    double *values = matrix.values.data();
    parallel_for(exec_, "divide rows", Range1D(matrix.rows()).costing(20), [=] RBFMAP_KERNEL(Index row) {
      for (Index k = offsets[row]; k < offsets[row + 1] && divisors[row] != 0; ++k) {
        values[k] /= divisors[row];
      }
    });
  }

private:
  Terms join(std::vector<Terms> parts)
  {
    Index count = 0;
    for (const Terms &part : parts) {
      count += part.keys.size();
    }
    Terms all(backend_, count);
    count = 0;
    for (const Terms &part : parts) {
      backend_.copy(all.keys.data() + count, part.keys.data(), part.keys.size() * sizeof(std::uint64_t));
      backend_.copy(all.values.data() + count, part.values.data(), part.keys.size() * sizeof(double));
      count += part.keys.size();
    }
    parts.clear(); // before the sum is sorted
    return all;
  }
};

} // namespace

RBFMAP_PROVIDE(assembly, Assembly)

} // namespace rbfmap::kernels
