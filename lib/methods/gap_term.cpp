#include "methods/gap_term.hpp"

#include "algebra/principal_axes.hpp"
#include "base/failure.hpp"
#include "basis/interpolant.hpp"
#include "clusters/cluster_kernels.hpp"
#include "methods/gap_kernels.hpp"

namespace rbfmap
{
namespace
{

/// A gap below this part of the centres' widest spread is round-off.
constexpr double round_off = 2e-13;
/// An axis is flat if the centres' spread along it is below this part of the widest, as in single precision. A gap
/// across it is worth a warning from ten times that.
constexpr double flat_spread = 1e-5;
/// From this ratio of the gap to the centres' spread, the term may change a field by a noticeable part of its range.
constexpr double wide_gap = 0.25;
/// Interpolation has a noise gain of about 1, and extrapolation by two spacings at the rim 1.4.
constexpr double noisy = 2;

class GapTerm final : public ThinTerm
{
public:
  explicit GapTerm(const Context &context) : backend_(context.backend), ranks_(context.ranks) {}

  /// Returns whether there is a gap.
  bool set_up(const SetupContext &inputs, LocalMap local);

  void read(const double *input, int components, bool is_transposed) override
  {
    const Index count = 3 * Index{components};
    backend_.gaps().multiply_transposed(is_transposed ? Columns{site_factor_.view()} : centre_factor_, input,
                                        components, sums_.reserve(backend_, count), workspace_);
    if (ranks_.are_several()) {
      backend_.copy(mailbox_.reserve(backend_, count, false), sums_.data(), count * sizeof(double));
    }
  }

  void add(double *result, int components, bool is_transposed) override
  {
    if (ranks_.are_several()) {
      const std::span sums(mailbox_.data(), 3 * static_cast<std::size_t>(components));
      ranks_.join(sums);
      backend_.copy(sums_.data(), sums.data(), sums.size_bytes());
    }
    backend_.gaps().add_product(is_transposed ? centre_factor_ : Columns{site_factor_.view()}, sums_.data(), result,
                                components);
  }

  [[nodiscard]] ThinFactors list_factors() const override
  {
    const PointBuffer images(backend_, centre_factor_.points.size);
    backend_.gaps().transform(centre_factor_.points, centre_factor_.affine, images.mutable_view());
    ThinFactors factors{3};
    for (const double value : site_factor_.read()) {
      const Index k = std::ssize(factors.left);
      factors.left.push_back({k % site_factor_.size(), k / site_factor_.size(), value});
    }
    for (const double value : images.read()) {
      const Index k = std::ssize(factors.right);
      factors.right.push_back({k / images.size(), k % images.size(), value});
    }
    return factors;
  }

private:
  Point product(Points columns, const double *field)
  {
    backend_.gaps().multiply_transposed({columns}, field, 1, sums_.reserve(backend_, 3), workspace_);
    const std::vector<double> sums = sums_.read();
    return ranks_.sum(Point{sums[0], sums[1], sums[2]});
  }

  [[nodiscard]] Magnitudes measure(Points vectors, Point factors = {1, 1, 1}) const
  {
    return ranks_.sum(backend_.gaps().measure(vectors, factors));
  }

  Backend &backend_;
  Ranks ranks_;
  Columns centre_factor_;
  PointBuffer site_factor_;
  Buffer<double> sums_;
  Mailbox mailbox_; ///< the same on the host, for the other ranks
  Buffer<double> workspace_;
};

bool GapTerm::set_up(const SetupContext &inputs, LocalMap local)
{
  GapKernels &kernels = backend_.gaps();
  Report &report = inputs.findings;
  const Points centres = local.centres;
  const Box &bounds = local.bounds;
  site_factor_ = std::move(local.sites);
  const MutablePoints gaps = site_factor_.mutable_view();
  std::array counts{static_cast<double>(centres.size), static_cast<double>(gaps.size)};
  ranks_.join<double>(counts);
  const auto [centre_count, site_count] = counts;

  // Coordinates from the centres' mean, in a unit in which no square overflows.
  const double diagonal = std::sqrt(bounds.squared_diagonal());
  const double unit = diagonal > 0 ? diagonal : 1;
  Affine centred{bounds.low, {}, {{1 / unit, 0, 0}, {0, 1 / unit, 0}, {0, 0, 1 / unit}}};
  const auto place_centres = [&] {
    PointBuffer placed(backend_, centres.size);
    kernels.transform(centres, centred, placed.mutable_view());
    return placed;
  };
  centred.shift = (unit / centre_count) * product(place_centres().view(), nullptr);
  const auto moments = [&](const PointBuffer &placed) {
    const auto row = [&](int axis) { return (1 / centre_count) * product(placed.view(), placed.view().axis(axis)); };
    return std::array{row(0), row(1), row(2)};
  }(place_centres());
  kernels.transform(site_factor_.view(), centred, gaps);
  for (int axis = 0; axis < 3; ++axis) {
    if (along(bounds.high - bounds.low, axis) > 0) {
      const Buffer<double> coordinate(backend_, centres.size);
      const Buffer<double> image(backend_, gaps.size);
      kernels.transform(centres, centred, axis, coordinate.data());
      local.apply(coordinate.data(), image.data());
      kernels.add(-1, image.data(), gaps.size, gaps.axis(axis));
    }
  }
  const PrincipalAxes principal({moments[0].x, moments[1].y, moments[2].z}, {moments[1].z, moments[0].z, moments[0].y});
  const auto spread = [&](int axis) { return std::sqrt(max(along(principal.variances, axis), 0.0)); };
  kernels.transform(site_factor_.view(), {{}, {}, {principal.axes[0], principal.axes[1], principal.axes[2]}}, gaps);
  const Magnitudes whole = measure(site_factor_.view());
  if (Interpolant(inputs.options, BasisFunction::Auto).function == BasisFunction::Auto) {
    report.largest_gap = unit * std::sqrt(whole.largest_square);
    report.rms_gap = unit * std::sqrt((whole.squares.x + whole.squares.y + whole.squares.z) / site_count);
  }

  // The centres tell the slope along an axis if they spread farther along it than the gap is wide. Capping each site's
  // part keeps a few stray ones from deciding that.
  const auto per_spread = [&](int axis) { return spread(axis) > flat_spread * spread(0) ? 1 / spread(axis) : 0; };
  const Point ratios =
      (1 / site_count) * measure(site_factor_.view(), {per_spread(0), per_spread(1), per_spread(2)}).capped;
  double factors[3];
  double lost = 0;
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    factors[axis] = along(ratios, axis) <= 1 ? per_spread(axis) : 0;
    lost += factors[axis] > 0 ? 0 : along(whole.squares, axis) / site_count;
    widest = max(widest, factors[axis] > 0 ? std::sqrt(along(ratios, axis)) : 0);
  }
  const Magnitudes kept = measure(site_factor_.view(), {factors[0], factors[1], factors[2]});
  const ClusterInputs limits{.centres = {}, .sites = {}, .max_amplification = inputs.plan.max_amplification};
  const double limit = limits.max_amplification - min(ranks_.largest(local.amplification), limits.limit(false));
  if (std::sqrt(lost) > 10 * flat_spread * spread(0)) {
    warn_of_flat_mesh(inputs, unit * std::sqrt(lost));
  } else if (kept.largest_sum > limit) {
    warn(report,
         fmt::format(
             "Some vertices of the {} lie too far outside the {} to continue a field's slope all the way to them. "
             "There, a rigid rotation comes out too small. The total force is kept, but not its moment. Check that the "
             "meshes "
             "overlap, or raise max-amplification.",
             inputs.site_label, inputs.centre_label));
  }
  if (widest > wide_gap) {
    warn(report,
         fmt::format("The gap between the meshes is {:.0f}% of the thickness of the {}. Rigid motions and moments are "
                     "still exact, "
                     "but other fields may be off by {:.0f}% of their range. Check the positions of both meshes.",
                     100 * widest, inputs.centre_label, 100 * widest));
  }

  const auto is_kept = [&](int axis) { return factors[axis] > 0 ? 1.0 : 0.0; };
  const Magnitudes crossed = measure(site_factor_.view(), {is_kept(0), is_kept(1), is_kept(2)});
  if (!(std::sqrt(crossed.largest_square) > round_off * spread(0))) {
    return false;
  }
  // In units of the spreads, a slope is the mean of the field times a coordinate, so it is at most the field's largest
  // magnitude.
  kernels.transform(site_factor_.view(), {{}, {}, {{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}}, gaps);
  kernels.limit(gaps, limit);
  centre_factor_ = {centres, true, centred};
  for (int axis = 0; axis < 3; ++axis) {
    centre_factor_.affine.rows[axis] = (factors[axis] / centre_count / unit) * principal.axes[axis];
  }
  report.amplification = local.amplification + min(kept.largest_sum, limit);
  return true;
}

} // namespace

void measure_noise(const SetupContext &context, Points centres, Operator &method)
{
  Backend &backend = context.backend;
  const Buffer<double> noise(backend, centres.size);
  const Buffer<double> image(backend, method.shape.rows);
  backend.gaps().fill_noise(centres, noise.data());
  method.apply(noise.data(), image.data(), 1);
  const Magnitudes own = backend.gaps().measure({image.data(), image.size(), 0}, {1, 1, 1});
  const Point sums = context.ranks.sum(Point{own.squares.x, static_cast<double>(image.size())});
  const double gain = context.findings.noise_gain.emplace(std::sqrt(sums.x / sums.y));
  if (gain > noisy) {
    warn(context.findings,
         fmt::format("Noise in a field grows {:.2g} times in this mapping, and single loads may be off by as much. {}",
                     gain,
                     Interpolant(context.options, BasisFunction::Auto).function != BasisFunction::Auto
                         ? "Leave basis-function, polynomial and degree unset, or lower max-amplification."
                         : "Check that the meshes overlap, and merge vertices that nearly coincide."));
  }
}

std::unique_ptr<ThinTerm> make_gap_term(const SetupContext &context, LocalMap local)
{
  auto term = std::make_unique<GapTerm>(context);
  return term->set_up(context, std::move(local)) ? std::move(term) : nullptr;
}

} // namespace rbfmap
