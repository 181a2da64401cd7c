#pragma once

#include <rbfmap/sparse_matrix.hpp>

#include <iosfwd>

namespace rbfmap::io
{

/// The coordinate form of the Matrix Market format, in which rows and columns count from 1.
void write_matrix_market(const SparseMatrix &matrix, std::ostream &stream);

} // namespace rbfmap::io
