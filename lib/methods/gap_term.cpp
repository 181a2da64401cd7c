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
/// An axis is flat if the centres' spread along it is below this part of the widest, as in single precision.
constexpr double flat_spread = 1e-5;
/// The term changes a field by up to its standard deviation times the gap in spreads of the centres. Along a thin axis,
/// a field that is shaped like the camber would give it a huge slope. So it crosses gaps up to this there, and none
/// from twice as much. Two meshes of one curved wall have up to 0.07.
constexpr double narrow_gap = 0.5;
/// The same along the widest axis, where the slope is an ordinary one. The other axes get their part of it. What
/// `max-amplification` has beyond the usual one is added to both.
constexpr double wide_gap = 4;
/// Each body with a gap has a set-up of its own, and launches of its own in each map.
constexpr std::size_t most_bodies = 1000;
/// Interpolation has a noise gain of about 1, and extrapolation by two spacings at the rim 1.4.
constexpr double noisy = 2;

/// Of all sites, in the meshes' unit.
struct GapFindings {
  double sites = 0;
  double squares = 0; ///< of the gaps
  double largest = 0;
  double flat_squares = 0; ///< of the parts that are lost along a flat axis
  double far_squares = 0;  ///< of those that are lost otherwise
  double largest_lost = 0;
  double amplification = 0;
};

/// The sum of all ranks' points, each times its value if there is a field.
Point sum_points(Backend &backend, const Ranks &ranks, Points points, const double *field = nullptr)
{
  const Buffer<double> sums(backend, 3);
  Buffer<double> workspace;
  backend.gaps().multiply_transposed({points}, field, 1, sums.data(), workspace);
  const std::vector<double> own = sums.read();
  return ranks.sum(Point{own[0], own[1], own[2]});
}

class GapTerm final : public ThinTerm
{
public:
  explicit GapTerm(const Context &context) : backend_(context.backend), ranks_(context.ranks) {}

  GapTerm(const Context &context, PointBuffer left, PointBuffer right)
      : backend_(context.backend), ranks_(context.ranks), right_(std::move(right)), centre_factor_{right_.view()},
        site_factor_(std::move(left))
  {
  }

  /// Returns whether there is a gap to cross. `limit` is the amplification that it may add. Among bare centres, a gap
  /// may only mean that they are few, so it counts as wide as its site lies outside their box.
  bool set_up(Points centres, const Box &bounds, PointBuffer gaps, double limit, GapFindings &found,
              const std::function<PointBuffer()> &copy_bare_sites = {});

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
  [[nodiscard]] Magnitudes measure(Points vectors, Point factors = {1, 1, 1}) const
  {
    return ranks_.sum(backend_.gaps().measure(vectors, factors));
  }

  Backend &backend_;
  Ranks ranks_;
  PointBuffer right_; ///< unless it follows from the centres
  Columns centre_factor_;
  PointBuffer site_factor_;
  Buffer<double> sums_;
  Mailbox mailbox_; ///< the same on the host, for the other ranks
  Buffer<double> workspace_;
};

bool GapTerm::set_up(Points centres, const Box &bounds, PointBuffer gaps, double limit, GapFindings &found,
                     const std::function<PointBuffer()> &copy_bare_sites)
{
  GapKernels &kernels = backend_.gaps();
  site_factor_ = std::move(gaps);
  std::array counts{static_cast<double>(centres.size), static_cast<double>(site_factor_.size())};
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
  centred.shift = (unit / centre_count) * sum_points(backend_, ranks_, place_centres().view());
  const auto moments = [&](const PointBuffer &placed) {
    const auto row = [&](int axis) {
      return (1 / centre_count) * sum_points(backend_, ranks_, placed.view(), placed.view().axis(axis));
    };
    return std::array{row(0), row(1), row(2)};
  }(place_centres());
  const PrincipalAxes principal({moments[0].x, moments[1].y, moments[2].z}, {moments[1].z, moments[0].z, moments[0].y});
  const auto spread = [&](int axis) { return unit * std::sqrt(max(along(principal.variances, axis), 0.0)); };
  kernels.transform(site_factor_.view(), {{}, {}, {principal.axes[0], principal.axes[1], principal.axes[2]}},
                    site_factor_.mutable_view());
  const Magnitudes whole = measure(site_factor_.view());

  // The centres tell the slope along an axis if the gap is narrow along it, which that of rounded coordinates never is.
  // Capping each site's part keeps a few stray ones from deciding that.
  const auto per_spread = [&](int axis) { return spread(axis) > flat_spread * spread(0) ? 1 / spread(axis) : 0; };
  const auto per_crossed = [&](int axis) {
    return 1 / (max(narrow_gap, wide_gap * spread(axis) * per_spread(0)) + max(limit - usual_amplification, 0.0));
  };
  const Point per_whole{per_crossed(0), per_crossed(1), per_crossed(2)};
  const Point ratios =
      (1 / site_count) *
      measure(site_factor_.view(), times(per_whole, {per_spread(0), per_spread(1), per_spread(2)})).capped;
  double factors[3];
  double is_flat[3];
  for (int axis = 0; axis < 3; ++axis) {
    factors[axis] = along(ratios, axis) <= 1 ? per_spread(axis) : 0;
    is_flat[axis] = factors[axis] > 0 ? 0 : 1;
  }
  const Magnitudes flat = measure(site_factor_.view(), {is_flat[0], is_flat[1], is_flat[2]});

  // In units of the spreads, a slope is the mean of the field times a coordinate, so it is at most the field's largest
  // magnitude.
  const Point spreads{spread(0), spread(1), spread(2)};
  kernels.transform(site_factor_.view(), {{}, {}, {{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}},
                    site_factor_.mutable_view());
  PointBuffer sites;
  Box among;
  if (copy_bare_sites && measure(site_factor_.view(), per_whole).largest_square > 1) {
    const auto turn = [&](PointBuffer points) {
      const Point *axes = principal.axes;
      kernels.transform(points.view(),
                        {bounds.low, {}, {factors[0] * axes[0], factors[1] * axes[1], factors[2] * axes[2]}},
                        points.mutable_view());
      return points;
    };
    sites = turn(copy_bare_sites());
    among = ranks_.sum(backend_.fields().find_bounds(turn(copy_points(backend_, centres)).view()));
  }
  const Magnitudes faded =
      ranks_.sum(kernels.limit(site_factor_.mutable_view(), per_whole, limit, spreads, sites.view(), among));
  found = {found.sites + site_count,
           found.squares + dot(whole.squares, {1, 1, 1}),
           max(found.largest, std::sqrt(whole.largest_square)),
           found.flat_squares + dot(flat.squares, {1, 1, 1}),
           found.far_squares + dot(faded.squares, {1, 1, 1}),
           max(found.largest_lost, std::sqrt(max(flat.largest_square, faded.largest_square))),
           max(found.amplification, measure(site_factor_.view()).largest_sum)};
  centre_factor_ = {centres, true, centred};
  for (int axis = 0; axis < 3; ++axis) {
    centre_factor_.affine.rows[axis] = (factors[axis] / centre_count) * principal.axes[axis];
  }
  return std::sqrt(measure(site_factor_.view(), spreads).largest_square) > round_off * spread(0);
}

/// A term for each body that has a gap, between the centres and the sites in the order of their bodies.
class BodyTerms final : public ThinTerm
{
public:
  BodyTerms(const Context &context, const LocalMap &local, Points gaps, double limit, GapFindings &found)
      : backend_(context.backend), of_centres_(backend_.fields().group(local.bodies.of_centres, local.bodies.count)),
        of_sites_(backend_.fields().group(local.bodies.of_sites, local.bodies.count)),
        centres_(copy_points(backend_, local.centres, of_centres_.members))
  {
    const std::vector<Vertex> centres = of_centres_.offsets.read();
    const std::vector<Vertex> sites = of_sites_.offsets.read();
    std::vector<Vertex> order(local.bodies.count);
    std::iota(order.begin(), order.end(), 0);
    std::vector<Index> sizes(order.size());
    std::ranges::transform(order, sizes.begin(), [&](Vertex body) { return sites[body + 1] - sites[body]; });
    const Ranks &ranks = context.ranks;
    ranks.join<Index>(sizes);
    std::ranges::stable_sort(order, std::greater(), [&](Vertex body) { return sizes[body]; });
    const PointBuffer ordered = copy_points(backend_, gaps, of_sites_.members);
    const auto part = [](Points all, const std::vector<Vertex> &firsts, Vertex body) {
      return Points{all.data + firsts[body], firsts[body + 1] - firsts[body], all.stride};
    };
    for (const Vertex body : std::span(order).first(min(order.size(), most_bodies))) {
      const Points own = part(centres_.view(), centres, body);
      const Points own_gaps = part(ordered.view(), sites, body);
      if (ranks.sum(backend_.gaps().measure(own_gaps, {1, 1, 1})).largest_square >
          round_off * round_off * local.bounds.squared_diagonal()) {
        auto term = std::make_unique<GapTerm>(context);
        if (term->set_up(own, ranks.sum(backend_.fields().find_bounds(own)), copy_points(backend_, own_gaps), limit,
                         found)) {
          terms_.push_back({std::move(term), centres[body], sites[body]});
        }
      }
    }
    found.sites = static_cast<double>(ranks.sum(gaps.size));
  }

  [[nodiscard]] bool is_empty() const { return terms_.empty(); }

  void read(const double *input, int components, bool is_transposed) override
  {
    const Buffer<Vertex> &order = (is_transposed ? of_sites_ : of_centres_).members;
    backend_.fields().gather(order, input, ordered(components), components);
    for (const Term &own : terms_) {
      own.term->read(ordered(components) + (is_transposed ? own.site : own.centre) * components, components,
                     is_transposed);
    }
  }

  void add(double *result, int components, bool is_transposed) override
  {
    const Buffer<Vertex> &order = (is_transposed ? of_centres_ : of_sites_).members;
    backend_.fields().gather(order, result, ordered(components), components);
    for (const Term &own : terms_) {
      own.term->add(ordered(components) + (is_transposed ? own.centre : own.site) * components, components,
                    is_transposed);
    }
    backend_.fields().ship({.count = order.size(), .places = order.data()}, ordered(components), result, components);
  }

  [[nodiscard]] ThinFactors list_factors() const override
  {
    const std::vector<Vertex> centres = of_centres_.members.read();
    const std::vector<Vertex> sites = of_sites_.members.read();
    ThinFactors all;
    for (const Term &own : terms_) {
      const ThinFactors factors = own.term->list_factors();
      for (const Entry &entry : factors.left) {
        all.left.push_back({sites[own.site + entry.row], all.width + entry.column, entry.value});
      }
      for (const Entry &entry : factors.right) {
        all.right.push_back({all.width + entry.row, centres[own.centre + entry.column], entry.value});
      }
      all.width += factors.width;
    }
    return all;
  }

private:
  struct Term {
    std::unique_ptr<GapTerm> term;
    Index centre; ///< the first of its body
    Index site;
  };

  double *ordered(int components)
  {
    return ordered_.reserve(backend_, max(of_centres_.members.size(), of_sites_.members.size()) * components);
  }

  Backend &backend_;
  Groups of_centres_;
  Groups of_sites_;
  PointBuffer centres_;
  std::vector<Term> terms_;
  Buffer<double> ordered_;
};

/// Coordinates from the centres' mean round least, whatever outlier there is.
PointBuffer find_gaps(const Context &context, const LocalMap &local)
{
  Backend &backend = context.backend;
  const double count = context.ranks.sum(static_cast<double>(local.centres.size));
  const Affine centred{(1 / count) * sum_points(backend, context.ranks, local.centres)};
  PointBuffer sites = local.copy_sites();
  const MutablePoints gaps = sites.mutable_view();
  backend.gaps().transform(sites.view(), centred, gaps);
  const Buffer<double> images(backend, 3 * gaps.size);
  local.apply(backend.gaps().interleave(local.centres, centred).data(), images.data());
  backend.gaps().subtract(images.data(), gaps);
  return sites;
}

void tell(const SetupContext &context, const GapFindings &found, double extent)
{
  if (takes_automatic_function(context.options)) {
    context.findings.largest_gap = found.largest;
    context.findings.rms_gap = std::sqrt(found.squares / found.sites);
  }
  const Report &report = context.findings;
  const bool is_told =
      context.ranks.sum(int{!report.warnings.empty() || (report.far_sites && !report.far_sites->empty())}) > 0;
  const double lost = std::sqrt((found.flat_squares + found.far_squares) / found.sites);
  if (!is_noticeable(context, context.plan.gives_loads ? lost : found.largest_lost, extent)) {
    if (const double gap = std::sqrt(found.squares / found.sites); gap > widest_gap * extent && !is_told) {
      warn_of_distance(context, gap);
    }
    return;
  }
  if (found.flat_squares > found.far_squares) {
    return warn_of_flat_mesh(context, context.plan.gives_loads ? lost : found.largest_lost);
  }
  warn(context.findings,
       fmt::format(
           "Some vertices of the {} lie too far outside the {} to continue a field's slope all the way to them. "
           "There, a rigid rotation comes out too small. The total force is kept, but not its moment. Check that "
           "the meshes overlap, or raise max-amplification.",
           context.site_label, context.centre_label));
}

} // namespace

std::unique_ptr<ThinTerm> make_thin_term(const Context &context, PointBuffer left, PointBuffer right)
{
  return std::make_unique<GapTerm>(context, std::move(left), std::move(right));
}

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
                     !takes_automatic_function(context.options)
                         ? "Leave basis-function, polynomial and degree unset, or lower max-amplification."
                         : "Check that the meshes overlap, and merge vertices that nearly coincide."));
  }
}

std::unique_ptr<ThinTerm> make_gap_term(const SetupContext &context, const LocalMap &local)
{
  PointBuffer gaps = find_gaps(context, local);
  const ClusterInputs limits{.centres = {}, .sites = {}, .max_amplification = context.plan.max_amplification};
  const double limit = limits.max_amplification - min(context.ranks.largest(local.amplification), limits.limit(false));
  GapFindings found;
  std::unique_ptr<ThinTerm> term;
  if (local.bodies.count > 1) {
    auto terms = std::make_unique<BodyTerms>(context, local, gaps.view(), limit, found);
    term = terms->is_empty() ? nullptr : std::move(terms);
  } else {
    auto only = std::make_unique<GapTerm>(context);
    if (only->set_up(local.centres, local.bounds, std::move(gaps), limit, found,
                     local.is_bare ? local.copy_sites : nullptr)) {
      term = std::move(only);
    }
  }
  const double extent = std::sqrt(local.bounds.squared_diagonal());
  found.amplification = term ? found.amplification : 0;
  // A few stray sites are a mistake, and not a skin.
  const auto far_sites =
      static_cast<double>(context.ranks.sum(context.findings.far_sites ? context.findings.far_sites->size() : 0));
  const bool loses_much = far_sites > 0.05 * found.sites ||
                          found.flat_squares + found.far_squares > found.sites * std::pow(0.2 * widest_gap * extent, 2);
  if (double added = limit; loses_much && found.largest < extent && local.continue_locally &&
                            local.continue_locally(find_gaps(context, local).view(), added)) {
    term = nullptr;
    found = {.sites = found.sites, .squares = found.squares, .largest = found.largest, .amplification = added};
  }
  tell(context, found, extent);
  context.findings.amplification = local.amplification + found.amplification;
  return term;
}

} // namespace rbfmap
