// Of all weights that reproduce linear fields, those of maximum entropy are w ~ exp(-beta |d|² + lambda . d), where d
// leads from the site to a centre and lambda minimises the logarithm of their sum (Arroyo and Ortiz, 2006).

#include "clusters/entropy_kernels.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

/// beta times the squared spacing. A weight falls to 3% over one spacing, about as a finite element's does.
constexpr double locality = 3.5;

class EntropyWeights
{
public:
  /// Offsets are in units of the spacing.
  RBFMAP_KERNEL EntropyWeights(const Point *offsets, int count) : offsets_(offsets), count_(count) {}

  /// Newton's method within a trust region. On the hull lambda is infinite, and outside it no minimum exists: there the
  /// steps go on across the hull, until the weights stand for the nearest point on it.
  RBFMAP_KERNEL void solve(double *weights) const
  {
    Point lambda;
    State now = measure(lambda, weights);
    double trust = 8;
    for (int step = 0; step < 60 && length(now.mean) > 1e-14; ++step) {
      const Point next = lambda - divide(now, length(now.mean) / trust);
      const State tried = measure(next, weights);
      if (tried.logarithm > now.logarithm + 1e-14 * (1 + std::fabs(now.logarithm))) {
        trust /= 4;
        continue;
      }
      const bool has_settled = squared_distance(tried.mean, now.mean) < 1e-26;
      trust = min(2 * trust, 64.0);
      lambda = next;
      now = tried;
      if (has_settled) {
        break;
      }
    }
    const double sum = measure(lambda, weights).sum;
    for (int j = 0; j < count_; ++j) {
      weights[j] /= sum;
    }
  }

private:
  struct State {
    double sum;
    double logarithm;
    Point mean;
    Point variances;
    Point covariances; ///< yz, xz and xy
  };

  RBFMAP_KERNEL static Point mixed(Point d) { return {d.y * d.z, d.x * d.z, d.x * d.y}; }

  RBFMAP_KERNEL State measure(Point lambda, double *weights) const
  {
    double largest = -infinity;
    for (int j = 0; j < count_; ++j) {
      weights[j] = dot(lambda - locality * offsets_[j], offsets_[j]);
      largest = max(largest, weights[j]);
    }
    State state{};
    for (int j = 0; j < count_; ++j) {
      const Point d = offsets_[j];
      weights[j] = weights[j] - largest > -45 ? std::exp(weights[j] - largest) : 0;
      state.sum += weights[j];
      state.mean = state.mean + weights[j] * d;
      state.variances = state.variances + weights[j] * times(d, d);
      state.covariances = state.covariances + weights[j] * mixed(d);
    }
    state.logarithm = largest + std::log(state.sum);
    state.mean = (1 / state.sum) * state.mean;
    state.variances = (1 / state.sum) * state.variances - times(state.mean, state.mean);
    state.covariances = (1 / state.sum) * state.covariances - mixed(state.mean);
    return state;
  }

  /// The mean over the covariance, with a shift on its diagonal.
  RBFMAP_KERNEL static Point divide(const State &state, double shift)
  {
    const Point v = state.variances + Point{shift, shift, shift};
    const Point c = state.covariances;
    const Point rows[] = {{v.x, c.z, c.y}, {c.z, v.y, c.x}, {c.y, c.x, v.z}};
    const Point adjugate[] = {cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])};
    const double determinant = dot(rows[0], adjugate[0]);
    return (determinant > 0 ? 1 / determinant : 0) *
           Point{dot(adjugate[0], state.mean), dot(adjugate[1], state.mean), dot(adjugate[2], state.mean)};
  }

  const Point *offsets_;
  int count_;
};

class Entropy final : public On<EntropyKernels>
{
public:
  using On::On;

  void weigh(const ClusterSet &set, const ClusterInputs &inputs, const Hybrid &matrix) override
  {
    const EllView ell = matrix.ell();
    const Patch *patches = set.patches.data();
    const Chart *charts = set.charts.data();
    const Vertex *lists = set.centres.data();
    const int size = set.size;
    parallel_for(exec_, "weigh by entropy", Range1D(set.patches.size()).costing(3000), [=] RBFMAP_KERNEL(Index i) {
      const Chart &chart = charts[i];
      const Vertex *list = lists + i * size;
      const Vertex site = patches[i].first_slot;
      const Vertex anchor = inputs.anchors[site];
      const Point local = chart.local(inputs.sites[site]);
      const double scale = chart.dimensions > 0 ? 1 / chart.spacing(chart.dimensions) : 0;
      const Point scales{scale, chart.dimensions > 1 ? scale : 0, chart.dimensions > 2 ? scale : 0};
      const Point foot = clamp(chart.middle, 1e3);
      const double square = squared_distance(inputs.sites[site], inputs.centres[anchor]);
      Point offsets[most_entropy_centres];
      double weights[most_entropy_centres];
      for (int j = 0; j < chart.count; ++j) {
        offsets[j] = times(scales, chart.local(inputs.centres[list[j]]) - foot);
        weights[j] = list[j] == anchor ? 1 : 0;
      }
      if (square > 0) {
        EntropyWeights(offsets, chart.count).solve(weights);
      }
      for (int j = 0; j < size; ++j) {
        ell.indices[ell.position(site, j)] = list[j];
        ell.values[ell.position(site, j)] = j < chart.count ? weights[j] : 0;
      }
      inputs.note_if_far(chart, site, local, chart.middle);
    });
  }
};

} // namespace

RBFMAP_PROVIDE(entropy, Entropy)

} // namespace rbfmap::kernels
