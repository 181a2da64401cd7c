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
        has_source_(is_conservative_ || !accounts_.source.empty())
  {
  }

  void describe_map(Report &report) override
  {
    if (!std::exchange(is_news_, false)) {
      return;
    }
    host_sums_.resize(blocks * components_);
    backend_.download(host_sums_.data(), sums_.data(), host_sums_.size() * sizeof(Point));
    const auto block = [&](int number) { return &host_sums_[number * components_]; };
    const auto list = [](std::optional<std::vector<double>> &to, int count, const auto &value) {
      (to ? *to : to.emplace()).resize(count);
      for (int k = 0; k < count; ++k) {
        (*to)[k] = value(k);
      }
    };
    const int space = source_.dimensions();
    const auto list_moment = [&](std::optional<std::vector<double>> &to, Point moment) {
      list(to, space == 3 ? 3 : 1, [&](int k) { return space == 3 ? along(moment, k) : moment.z; });
    };
    const auto moment_of = [&](const Point *first_moments) {
      return cross(first_moments[0], {1, 0, 0}) + cross(first_moments[1], {0, 1, 0}) +
             (space == 3 ? cross(first_moments[2], {0, 0, 1}) : Point{});
    };
    list(report.target_total, results_, [&](int c) { return block(0)[c].x; });
    are_forces() ? list_moment(report.target_moment, moment_of(block(1))) : report.target_moment.reset();
    if (is_pressure() && has_source_) {
      list(report.source_total, space, [&](int axis) { return along(*block(2), axis); });
      list_moment(report.source_moment, *block(3));
      list(report.lost_total, space, [&](int axis) { return along(*block(4), axis); });
    } else if (has_source_) {
      list(report.source_total, inputs_, [&](int c) { return block(2)[c].x; });
      list(report.lost_total, inputs_, [&](int c) { return block(2)[c].y; });
      are_forces() ? list_moment(report.source_moment, moment_of(block(3))) : report.source_moment.reset();
    }
  }

private:
  /// Of the sums: two for the target, then three for the source.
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
    const auto add = [&](const Buffer<double> &columns, Index rows, int from, const double *field, int count, int to) {
      if (!columns.empty()) {
        backend_.gaps().multiply_transposed({{columns.data() + 3 * from * rows, rows, rows}}, field, count,
                                            sums + 3 * to * components_, workspace_);
      }
    };
    for (int k = 0; k < (is_pressure() ? 3 : are_forces() ? 2 : 1); ++k) {
      add(accounts_.source, source_.size(), k + (is_pressure() ? 1 : 0), input, inputs_, 2 + k);
    }
    map_inner(input, output, components);
    for (int k = 0; k < (are_forces() ? 2 : 1); ++k) {
      add(accounts_.target, target_.size(), k, output, results_, k);
    }
    processes_.add_up(backend_, sums, 3 * blocks * components_);
    is_news_ = true;
  }

  Accounts accounts_;
  bool has_source_;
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
