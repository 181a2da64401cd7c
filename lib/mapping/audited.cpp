// Adds up each map's input and result, for the report.

#include "mapping/steps.hpp"
#include "methods/gap_kernels.hpp"

namespace rbfmap
{
namespace
{

class Audited final : public Step
{
public:
  Audited(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner, Accounts accounts)
      : Step(inputs, std::move(inner)), accounts_(std::move(accounts)),
        has_source_(is_conservative_ || !accounts_.source.empty()), loses_some_(inputs.report.source_coverage != 1)
  {
  }

  void describe_map(Report &report) override
  {
    if (!std::exchange(is_news_, false)) {
      return;
    }
    host_sums_.resize(blocks * components_);
    backend_.download(host_sums_.data(), sums_.data(), host_sums_.size() * sizeof(Point));
    const Point *of_target = host_sums_.data();
    const Point *of_source = of_target + 2 * components_;
    const int step = are_forces() ? 2 : 1;
    const auto list = [](std::optional<std::vector<double>> &to, int count, const auto &value) {
      (to ? *to : to.emplace()).resize(count);
      for (int k = 0; k < count; ++k) {
        (*to)[k] = value(k);
      }
    };
    const int space = source_.dimensions();
    const auto list_moment = [&](std::optional<std::vector<double>> &to, Point moment) {
      moment = (1 / options_.target_scale) * moment;
      list(to, space == 3 ? 3 : 1, [&](int k) { return space == 3 ? along(moment, k) : moment.z; });
    };
    const auto moment_of = [&](const Point *sums) {
      return cross(sums[1], {1, 0, 0}) + cross(sums[3], {0, 1, 0}) + (space == 3 ? cross(sums[5], {0, 0, 1}) : Point{});
    };
    list(report.target_total, results_, [&](int c) { return of_target[step * c].x; });
    are_forces() ? list_moment(report.target_moment, moment_of(of_target)) : report.target_moment.reset();
    if (is_pressure() && has_source_) {
      list(report.source_total, space, [&](int axis) { return along(of_source[0], axis); });
      list_moment(report.source_moment, of_source[1]);
      list(report.lost_total, space, [&](int axis) { return along(of_source[2], axis); });
    } else if (has_source_) {
      list(report.source_total, inputs_, [&](int c) { return of_source[step * c].x; });
      list(report.lost_total, inputs_, [&](int c) { return of_source[step * c].y; });
      are_forces() ? list_moment(report.source_moment, moment_of(of_source)) : report.source_moment.reset();
    }
  }

private:
  /// Of three sums each. A component has up to two on the target, and three on the source.
  static constexpr int blocks = 5;

  [[nodiscard]] bool is_pressure() const { return options_.constraint == Constraint::PressureLoads; }
  [[nodiscard]] bool are_forces() const
  {
    return options_.constraint != Constraint::IntegralPreserving && results_ == source_.dimensions();
  }

  void map(const double *input, double *output, int components) override
  {
    inputs_ = components;
    results_ = result_components(options_, source_.dimensions(), components);
    components_ = max(inputs_, results_);
    double *sums = sums_.reserve(backend_, 3 * blocks * components_);
    backend_.zero(sums, 3 * blocks * components_ * sizeof(double));
    const int step = are_forces() ? 6 : 3;
    if (const Index rows = source_.size(); !accounts_.source.empty()) {
      const Points first{accounts_.source.data() + (is_pressure() ? 3 * rows : 0), rows, rows};
      backend_.gaps().multiply_transposed({.points = first, .count = is_pressure() && loses_some_ ? 9 : step}, input,
                                          inputs_, sums + 6 * components_, workspace_);
    }
    map_inner(input, output, components);
    if (const Index rows = target_.size(); !accounts_.target.empty()) {
      backend_.gaps().multiply_transposed({.points = {accounts_.target.data(), rows, rows}, .count = step}, output,
                                          results_, sums, workspace_);
    }
    processes_.add_up(backend_, sums, 3 * blocks * components_);
    is_news_ = true;
  }

  Accounts accounts_;
  bool has_source_;
  bool loses_some_;
  bool is_news_ = false;
  int inputs_ = 0; ///< the components of the latest map
  int results_ = 0;
  int components_ = 0; ///< the larger of those
  Buffer<double> sums_;
  Buffer<double> workspace_;
  std::vector<Point> host_sums_;
};

} // namespace

std::unique_ptr<MeshOperator> make_audited(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner,
                                           Accounts accounts)
{
  return std::make_unique<Audited>(inputs, std::move(inner), std::move(accounts));
}

} // namespace rbfmap
