#include "summation/fast_sum.hpp"

#include "algebra/function_table.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

/// Each of Leja's nodes has the largest product of distances from those before it.
NewtonTable make_newton_table()
{
  constexpr int steps = 2000;
  NewtonTable table{};
  std::vector<double> products(2 * steps + 1, 1);
  const auto candidate = [](Index k) { return 2.0 * static_cast<double>(k - steps) / steps; };
  for (int n = 0; n < most_nodes_per_axis; ++n) {
    const double node = table.nodes[n] = n == 0 ? 0 : candidate(std::ranges::max_element(products) - products.begin());
    for (Index k = 0; k < std::ssize(products); ++k) {
      products[k] *= std::abs(candidate(k) - node);
    }
    table.differences[n][n] = 1;
    for (int m = 0; m < n; ++m) {
      table.differences[n][m] = table.differences[n - 1][m] / (table.nodes[m] - node);
      table.differences[n][n] /= node - table.nodes[m];
    }
  }
  return table;
}

} // namespace

FastSum::FastSum(Backend &backend, Basis basis, const TreePoints &rows, const TreePoints &columns, Accuracy accuracy)
    : backend_(backend), basis_(basis), support_(has_support_radius(basis.function) ? basis.length : infinity),
      is_symmetric_(rows.tree == columns.tree), orders_{rows.order, columns.order}
{
  static const NewtonTable newton = make_newton_table();
  newton_ = {backend, std::span(&newton, 1)};
  const Box bounds = columns.tree->bounds();
  if (basis.custom != nullptr) { // a turned box may stand out by its own size
    function_table_ = tabulate(backend, basis_, 3 * std::sqrt((bounds + rows.tree->bounds()).squared_diagonal()));
  }
  // Far from 0, rounding would move the nodes. Near it, it is kinder than a subtraction to the finest cells.
  const Point origin{clamp(0, bounds.low.x, bounds.high.x), clamp(0, bounds.low.y, bounds.high.y),
                     clamp(0, bounds.low.z, bounds.high.z)};
  SumPlanKernels &plans = backend.sum_plans();
  const std::array trees{rows.tree, columns.tree};
  const int sides = is_symmetric_ ? 1 : 2;
  for (int k = 0; k < sides; ++k) {
    sides_[k] = plans.fit_grids(*trees[k], origin, accuracy);
  }
  Interactions &lists = lists_[0].emplace(plans.count(side(true), side(false), support_));
  for (int k = 0; k < sides; ++k) {
    plans.lay_out(sides_[k], *trees[k], origin, newton_.data());
  }
  plans.list(side(true), side(false), support_, lists);
  cost_ = lists.pairs_per_place / static_cast<double>(columns.points.size);
}

void FastSum::multiply(Matrix x, Matrix y, bool transposed)
{
  const int direction = transposed && !is_symmetric_ ? 1 : 0;
  const Hierarchy &rows = side(direction == 0);
  const Hierarchy &columns = side(direction == 1);
  std::optional<Interactions> &lists = lists_[direction];
  if (!lists) {
    Interactions found = backend_.sum_plans().count(rows, columns, support_);
    backend_.sum_plans().list(rows, columns, support_, found);
    lists = std::move(found);
  }
  SumKernels &kernels = backend_.sums();
  for (Index first = 0; first < x.columns; first += SumKernels::bundle) {
    const Index count = min<Index>(SumKernels::bundle, x.columns - first);
    InputVectors input(x.column(first));
    OutputVectors output(y.column(first));
    input.order = orders_[1 - direction];
    output.order = orders_[direction];
    const Matrix weights = weights_.reshape(backend_, columns.places.size(), count);
    const Matrix sums = sums_.reshape(backend_, rows.places.size(), count);
    kernels.spread(columns, newton_.data(), input, weights, workspace_);
    kernels.interact(basis_, rows, columns, *lists, weights, sums, workspace_);
    kernels.interpolate(rows, newton_.data(), sums, output);
  }
}

} // namespace rbfmap
