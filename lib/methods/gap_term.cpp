#include "methods/gap_term.hpp"

#include "algebra/principal_axes.hpp"
#include "base/failure.hpp"
#include "basis/interpolant.hpp"
#include "methods/local_solves.hpp"

#include <algorithm>
#include <bit>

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

} // namespace

GapTerm::GapTerm(const SetupContext &inputs, const Box &bounds, Points centres, PointBuffer sites, const Method &method,
                 Gather gather)
    : backend_(inputs.backend), gather_(std::move(gather)), site_factor_(std::move(sites))
{
  GapKernels &kernels = backend_.gaps();
  Report &report = inputs.report;
  const MutablePoints gaps = site_factor_.mutable_view();
  std::array counts{static_cast<double>(centres.size), static_cast<double>(gaps.size)};
  add_up(counts);
  const auto [centre_count, site_count] = counts;

  const auto map = [&](const auto &fill) {
    const Buffer<double> field(backend_, centres.size);
    Buffer<double> image(backend_, gaps.size);
    fill(field.data());
    method(field.data(), image.data());
    return image;
  };
  const auto noise = [&](double *field) { kernels.fill_noise(centres, field); };
  report.noise_gain = std::sqrt(measure({map(noise).data(), gaps.size, 0}).squares.x / site_count);
  const Interpolant interpolant(inputs.options, BasisFunction::Auto);
  if (*report.noise_gain > noisy) {
    warn(report,
         fmt::format("Noise in a field grows {:.2g} times in this mapping, and single loads may be off by as much. {}",
                     *report.noise_gain,
                     interpolant.function != BasisFunction::Auto
                         ? "Leave basis-function, polynomial and degree unset, or lower max-amplification."
                         : "Check that the meshes overlap, and merge vertices that nearly coincide."));
  }
  // The term has negative weights, and levers do its job in their own way.
  if (interpolant.degree < 1 || inputs.options.non_negative || inputs.options.offsets != Offsets::Constant) {
    site_factor_ = {};
    return;
  }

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
    const auto coordinate = [&](double *field) { kernels.transform(centres, centred, axis, field); };
    if (along(bounds.high - bounds.low, axis) > 0) {
      kernels.add(-1, map(coordinate).data(), gaps.size, gaps.axis(axis));
    }
  }
  const PrincipalAxes principal({moments[0].x, moments[1].y, moments[2].z}, {moments[1].z, moments[0].z, moments[0].y});
  const auto spread = [&](int axis) { return std::sqrt(max(along(principal.variances, axis), 0.0)); };
  kernels.transform(site_factor_.view(), {{}, {}, {principal.axes[0], principal.axes[1], principal.axes[2]}}, gaps);
  const Magnitudes whole = measure(site_factor_.view());
  if (interpolant.function == BasisFunction::Auto) {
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
  const ClusterInputs limits{.centres = {}, .sites = {}, .max_amplification = max_amplification(inputs.options)};
  const double limit = limits.max_amplification - min(largest(report.amplification.value_or(1)), limits.limit(false));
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
  is_active_ = std::sqrt(measure(site_factor_.view(), {is_kept(0), is_kept(1), is_kept(2)}).largest_square) >
               round_off * spread(0);
  if (!is_active_) {
    site_factor_ = {};
    return;
  }
  // In units of the spreads, a slope is the mean of the field times a coordinate, so it is at most the field's largest
  // magnitude.
  kernels.transform(site_factor_.view(), {{}, {}, {{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}}, gaps);
  kernels.limit(gaps, limit);
  centre_factor_ = {centres, true, centred};
  for (int axis = 0; axis < 3; ++axis) {
    centre_factor_.affine.rows[axis] = (factors[axis] / centre_count / unit) * principal.axes[axis];
  }
  report.amplification = report.amplification.value_or(0) + min(kept.largest_sum, limit);
}

void GapTerm::read(const double *input, int components, bool is_transposed)
{
  if (!is_active_) {
    return;
  }
  const Index count = 3 * Index{components};
  backend_.gaps().multiply_transposed(is_transposed ? Columns{site_factor_.view()} : centre_factor_, input, components,
                                      sums_.reserve(backend_, count), workspace_);
  if (gather_) {
    backend_.copy(mailbox_.reserve(backend_, count, false), sums_.data(), count * sizeof(double));
  }
}

void GapTerm::add(double *result, int components, bool is_transposed)
{
  if (is_active_ && gather_) {
    const std::span sums(mailbox_.data(), 3 * static_cast<std::size_t>(components));
    add_up(sums);
    backend_.copy(sums_.data(), sums.data(), sums.size_bytes());
  }
  if (is_active_) {
    backend_.gaps().add_product(is_transposed ? centre_factor_ : Columns{site_factor_.view()}, sums_.data(), result,
                                components);
  }
}

std::vector<double> GapTerm::centre_factor() const
{
  PointBuffer images(backend_, centre_factor_.points.size);
  backend_.gaps().transform(centre_factor_.points, centre_factor_.affine, images.mutable_view());
  return images.read();
}

void GapTerm::add_up(std::span<double> values) const
{
  if (gather_) {
    const std::vector<double> all = gather_(values);
    std::ranges::fill(values, 0);
    for (std::size_t i = 0; i < all.size(); ++i) {
      values[i % values.size()] += all[i];
    }
  }
}

double GapTerm::largest(double own) const
{
  return gather_ ? std::ranges::max(gather_({&own, 1})) : own;
}

Point GapTerm::product(Points columns, const double *field)
{
  backend_.gaps().multiply_transposed({columns}, field, 1, sums_.reserve(backend_, 3), workspace_);
  std::vector<double> sums = sums_.read();
  add_up(sums);
  return {sums[0], sums[1], sums[2]};
}

Magnitudes GapTerm::measure(Points vectors, Point factors) const
{
  using Numbers = std::array<double, sizeof(Magnitudes) / sizeof(double)>;
  const Magnitudes own = backend_.gaps().measure(vectors, factors);
  if (!gather_) {
    return own;
  }
  const std::vector<double> all = gather_(std::bit_cast<Numbers>(own));
  Magnitudes total;
  for (auto next = all.begin(); next != all.end(); next += Numbers().size()) {
    Numbers part;
    std::copy_n(next, part.size(), part.begin());
    total = total + std::bit_cast<Magnitudes>(part);
  }
  return total;
}

} // namespace rbfmap
