#pragma once

#include "mapping/operator.hpp"

#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

/// Fills a matrix whose size is set with an operator's entries, or its transpose's, between the meshes' own vertices.
void export_entries(Operator &method, const Centres &centres, const Side &source, const Side &target,
                    bool is_transposed, SparseMatrix &matrix);

} // namespace rbfmap
