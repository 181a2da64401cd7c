#pragma once

// Sparse matrices on their way to the caller.

#include "algebra/sparse_kernels.hpp"
#include "mapping/mesh_operator.hpp"

#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

std::vector<Entry> list_entries(const Csr &matrix);

std::vector<Entry> multiply(const Csr &left, const std::vector<Entry> &right);

SparseMatrix compress(const std::vector<Entry> &entries, Index rows, Index columns);

} // namespace rbfmap
