#include "mapping/totals.hpp"

#include "methods/gap_kernels.hpp"

namespace rbfmap
{
namespace
{

/// Of three sums each. A component has up to two on the target, and three on the source.
constexpr Index blocks_of_component = 5;

template <class Value>
void list(std::optional<std::vector<double>> &to, int count, const Value &value)
{
  (to ? *to : to.emplace()).resize(count);
  for (int k = 0; k < count; ++k) {
    (*to)[k] = value(k);
  }
}

} // namespace

bool Totals::are_forces() const
{
  const Constraint constraint = context_.options.constraint;
  return constraint != Constraint::IntegralPreserving && !is_scaled(constraint) &&
         (is_pressure() || inputs_ == space_ || inputs_ == 3);
}

void Totals::apply(const double *input, int components, double *result, int results)
{
  Backend &backend = context_.backend;
  inputs_ = components;
  results_ = results;
  const Index count = 3 * blocks_of_component * results;
  double *sums = sums_.reserve(backend, count);
  backend.zero(sums, count * sizeof(double));
  const int step = are_forces() ? 6 : 3;
  if (const Index rows = shape_.columns; !accounts_.source.empty()) {
    const Points first{accounts_.source.data() + (is_pressure() ? 3 * rows : 0), rows, rows};
    backend.gaps().multiply_transposed({.points = first, .count = is_pressure() && accounts_.loses_some ? 9 : step},
                                       input, components, sums + 6 * Index{results}, workspace_);
  }
  if (const Index rows = shape_.rows; !accounts_.target.empty()) {
    backend.gaps().multiply_transposed({.points = {accounts_.target.data(), rows, rows}, .count = step}, result,
                                       results, sums, workspace_);
  }
  context_.ranks.add_up(backend, sums, count);
  is_news_ = true;
}

bool Totals::describe(Report &report)
{
  if (!std::exchange(is_news_, false)) {
    return false;
  }
  host_sums_.resize(blocks_of_component * results_);
  context_.backend.download(host_sums_.data(), sums_.data(), host_sums_.size() * sizeof(Point));
  const Point *of_target = host_sums_.data();
  const Point *of_source = of_target + 2 * Index{results_};
  const int space = inputs_ == 3 ? 3 : space_; // a flat mesh may bear forces out of its plane
  const Index step = are_forces() ? 2 : 1;
  const double per_unit = 1 / context_.options.target_scale;
  const auto list_moment = [&](std::optional<std::vector<double>> &to, Point moment) {
    list(to, space == 3 ? 3 : 1, [&](int k) { return space == 3 ? along(moment, k) : moment.z; });
  };
  const auto moment_of = [&](const Point *sums) {
    return per_unit *
           (cross(sums[1], {1, 0, 0}) + cross(sums[3], {0, 1, 0}) + (space == 3 ? cross(sums[5], {0, 0, 1}) : Point{}));
  };
  // On a model with rotations, the forces are followed by moments, which are in its unit.
  const Point couples = !are_forces() || results_ == space ? Point{}
                        : space == 3                       ? Point{of_target[6].x, of_target[8].x, of_target[10].x}
                                                           : Point{0, 0, of_target[4].x};
  list(report.target_total, results_, [&](int c) { return of_target[step * c].x; });
  are_forces() ? list_moment(report.target_moment, moment_of(of_target) + couples) : report.target_moment.reset();
  if (integrates_cells(context_.options.constraint) &&
      context_.plan.method != Method::Overlaps) { // bare points have no integral
    return true;
  }
  if (is_pressure()) {
    list(report.source_total, space, [&](int axis) { return along(of_source[0], axis); });
    list_moment(report.source_moment, per_unit * of_source[1]);
    list(report.lost_total, space, [&](int axis) { return along(of_source[2], axis); });
  } else {
    list(report.source_total, inputs_, [&](int c) { return of_source[step * c].x; });
    list(report.lost_total, inputs_, [&](int c) { return of_source[step * c].y; });
    are_forces() ? list_moment(report.source_moment, moment_of(of_source)) : report.source_moment.reset();
  }
  return true;
}

} // namespace rbfmap
