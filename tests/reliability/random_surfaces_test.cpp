// The automatic function on random smooth surfaces, with random stretching, faceting, gaps and rounding.
// RBFMAP_TEST_SEEDS sets the number of seeds.

#include "mapping/calm.hpp"
#include "reliability/random_meshes.hpp"

namespace
{

/// A ring, a tube or a sheet with bumps, at any attitude, over the unit square of parameters.
class RandomSurface
{
public:
  const int closed_ways; ///< how many of the parameters go round

  explicit RandomSurface(Dice &dice, int closed) : closed_ways(closed)
  {
    for (Position &wave : waves_) {
      wave = {dice.between(0, 0.02), dice.between(0, turn), dice.between(0, turn)};
    }
    angles_ = {dice.between(0, turn), dice.between(0, turn), dice.between(0, turn)};
  }

  Position operator()(Position p) const
  {
    const double u = turn * p[0];
    const double v = turn * p[1];
    double bump = 0;
    for (int k = 0; k < 4; ++k) {
      bump += waves_[k][0] * std::cos((1 + k % 2) * u + waves_[k][1]) * std::cos((k > 1 ? v : 0) + waves_[k][2]);
    }
    const double ring = closed_ways == 2 ? 0.5 + (0.25 + bump) * std::cos(v) : 0.3 + bump;
    const double height = closed_ways == 2 ? (0.25 + bump) * std::sin(v) : 1.5 * p[1];
    return rotated(closed_ways == 0 ? Position{1.5 * p[0], height, 3 * bump}
                                    : Position{ring * std::cos(u), ring * std::sin(u), height},
                   angles_);
  }

  [[nodiscard]] Position normal(Position p) const
  {
    const auto tangent = [&](double du, double dv) {
      Position d = (*this)({p[0] + du, p[1] + dv, 0});
      std::ranges::transform(d, (*this)({p[0] - du, p[1] - dv, 0}), d.begin(), std::minus());
      return d;
    };
    const Position a = tangent(1e-4, 0);
    const Position b = tangent(0, 1e-4);
    const Position n{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    const double size = std::hypot(n[0], n[1], n[2]);
    return {n[0] / size, n[1] / size, n[2] / size};
  }

private:
  std::array<Position, 4> waves_{};
  Position angles_{};
};

struct RandomCase : Case {
  std::string story;
  double gap = 0; ///< the RMS distance of the target from the surface
  bool has_rim = false;

  explicit RandomCase(unsigned seed)
  {
    Dice dice(seed);
    const RandomSurface surface(dice, static_cast<int>(seed % 3));
    const double stretch = std::sqrt(dice.sometimes("stretched", 1, 12, 1));
    const double grading = dice.sometimes("graded", 0, 0.6, 0);
    const double facet = dice.sometimes("with facets of so many cells:", 1, 2, 0);
    const double offset = dice.sometimes("offset", -0.004, 0.004, 0);
    const bool is_rounded = dice.sometimes("in single precision", 1, 1, 0) > 0;
    has_rim = surface.closed_ways < 2;
    story = "seed " + std::to_string(seed) + dice.story;

    const double columns = dice.between(70, 100) * stretch;
    const double rows = dice.between(70, 100) / stretch;
    const auto graded = [&](Position p) { return Position{p[0] + grading / turn * std::sin(turn * p[0]), p[1], 0}; };
    const auto smooth = [&](Position p) { return surface(graded(p)); };
    const Cloud own = product_of(surface.closed_ways > 0 ? steps(columns) : nodes(columns),
                                 surface.closed_ways > 1 ? steps(rows) : nodes(rows));
    const Cloud other = product_of(middles(dice.between(1, 1.4) * columns), middles(dice.between(1, 1.4) * rows));
    source = own.moved(smooth);
    target = other.moved([&](Position p) {
      Position point =
          facet > 0 ? on_facets(smooth, p, std::round(columns / facet), std::round(rows / facet)) : smooth(p);
      std::ranges::transform(point, surface.normal(graded(p)), point.begin(),
                             [&](double x, double n) { return x + offset * n; });
      return point;
    });
    const auto field = [&](Position p) {
      p = smooth(p);
      return std::sin(2 * p[0] + 1) * std::cos(3 * p[1]) + 0.5 * std::sin(3 * p[2]);
    };
    given = own.sample(field);
    wanted = other.sample(field);
    if (is_rounded) {
      source = in_single_precision(source);
      target = in_single_precision(target);
    }
    gap = std::sqrt(3) * rms_difference(target.coordinates, other.moved(smooth).coordinates);
  }
};

/// The length of the gradient of a field's least-squares plane.
double plane_slope(const Cloud &cloud, const Values &field)
{
  // Gram-Schmidt makes the constant and the coordinates orthogonal, and keeps each one's gradient beside it.
  std::vector<std::pair<Values, Position>> terms{{Values(cloud.size(), 1), {}}};
  const auto add = [](auto &sum, double factor, const auto &part) {
    std::ranges::transform(sum, part, sum.begin(), [=](double a, double b) { return a + factor * b; });
  };
  Position slope{};
  for (int axis = 0; axis < 3; ++axis) {
    Values values = cloud.sample([=](Position p) { return p[axis]; });
    Position gradient{};
    gradient[axis] = 1;
    for (const auto &[earlier, its_gradient] : terms) {
      const double part = inner(values, earlier) / inner(earlier, earlier);
      add(values, -part, earlier);
      add(gradient, -part, its_gradient);
    }
    add(slope, inner(field, values) / inner(values, values), gradient);
    terms.emplace_back(values, gradient);
  }
  return std::hypot(slope[0], slope[1], slope[2]);
}

} // namespace

BOOST_AUTO_TEST_SUITE(random_surfaces)

BOOST_AUTO_TEST_CASE(fields_are_accurate_and_calm_and_loads_keep_their_direction)
{
  for (unsigned seed = 0; seed < count_seeds(24); ++seed) {
    const RandomCase meshes(seed);
    const double nearest =
        rms_difference(mapping_of(meshes, "method: nearest-neighbor").map(meshes.given), meshes.wanted);
    // Across a gap, a field changes by the slope of its best plane. In the cell at a rim, where all centres lie on one
    // side, the quintic through a step overshoots by 0.48.
    const Calm limits{.error = 0.02 * nearest + meshes.gap * plane_slope(meshes.source, meshes.given),
                      .overshoot = meshes.has_rim ? 0.48 : 0.35,
                      .reversed = 0.03};
    for (const char *method : {"method: rbf", "method: rbf-local"}) {
      BOOST_TEST_CONTEXT(meshes.story << ", " << method)
      {
        check_calm(meshes, method, limits);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
