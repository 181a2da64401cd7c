#include "mapping/host_matrix.hpp"

#include <Eigen/SparseCore>

namespace rbfmap
{
namespace
{

using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor, Index>;

Sparse add_up(const std::vector<Entry> &entries, Index rows, Index columns)
{
  std::vector<Eigen::Triplet<double, Index>> triplets;
  triplets.reserve(entries.size());
  for (const Entry &entry : entries) {
    if (entry.value != 0) {
      triplets.emplace_back(entry.row, entry.column, entry.value);
    }
  }
  Sparse sum(rows, columns);
  sum.setFromTriplets(triplets.begin(), triplets.end());
  return sum;
}

} // namespace

std::vector<Entry> list_entries(const Csr &matrix)
{
  const std::vector<Index> offsets = matrix.offsets.read();
  const std::vector<Vertex> indices = matrix.indices.read();
  const std::vector<double> values = matrix.values.read();
  std::vector<Entry> entries;
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      entries.push_back({row, indices[k], values[k]});
    }
  }
  return entries;
}

std::vector<Entry> multiply(const Csr &left, const std::vector<Entry> &right)
{
  Index columns = 0;
  for (const Entry &entry : right) {
    columns = max(columns, entry.column + 1);
  }
  const Sparse product = add_up(list_entries(left), left.rows(), left.columns) * add_up(right, left.columns, columns);
  std::vector<Entry> entries;
  for (Index row = 0; row < product.rows(); ++row) {
    for (Sparse::InnerIterator entry(product, row); entry; ++entry) {
      entries.push_back({row, entry.col(), entry.value()});
    }
  }
  return entries;
}

SparseMatrix compress(const std::vector<Entry> &entries, Index rows, Index columns)
{
  const Sparse sum = add_up(entries, rows, columns);
  return {rows,
          columns,
          {sum.outerIndexPtr(), sum.outerIndexPtr() + rows + 1},
          {sum.innerIndexPtr(), sum.innerIndexPtr() + sum.nonZeros()},
          {sum.valuePtr(), sum.valuePtr() + sum.nonZeros()}};
}

} // namespace rbfmap
