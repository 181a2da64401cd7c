#include "mapping/export.hpp"

#include <Eigen/SparseCore>

namespace rbfmap
{

void export_entries(Operator &method, const Centres &centres, const Side &source, const Side &target,
                    bool is_transposed, SparseMatrix &matrix)
{
  const auto [offsets, members] = centres.read_members();
  std::vector<Eigen::Triplet<double, Vertex>> entries;
  method.list_entries([&, &offsets = offsets, &members = members](Vertex site, Vertex centre, double value) {
    for (Vertex k = offsets[centre]; k < offsets[centre + 1] && value != 0; ++k) {
      entries.emplace_back(target.vertex(is_transposed ? members[k] : site),
                           source.vertex(is_transposed ? site : members[k]),
                           value / (offsets[centre + 1] - offsets[centre]));
    }
  });
  Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> sum(matrix.rows, matrix.columns);
  sum.setFromTriplets(entries.begin(), entries.end());
  matrix.offsets.assign(sum.outerIndexPtr(), sum.outerIndexPtr() + matrix.rows + 1);
  matrix.indices.assign(sum.innerIndexPtr(), sum.innerIndexPtr() + sum.nonZeros());
  matrix.values.assign(sum.valuePtr(), sum.valuePtr() + sum.nonZeros());
}

} // namespace rbfmap
