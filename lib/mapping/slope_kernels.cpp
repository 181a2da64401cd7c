#include "mapping/slope_kernels.hpp"
#include "algebra/principal_axes.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

struct Probes {
  int dimensions;
  int order;
  const double *steps;

  explicit Probes(const Differences &of) : dimensions(of.dimensions), order(of.order), steps(of.steps.data()) {}

  RBFMAP_KERNEL Point derive(const double *values, Index i, int components, int c) const
  {
    const auto derivative = [&](int axis) {
      if (axis >= dimensions) {
        return 0.0;
      }
      const double *f = values + (i * dimensions + axis) * order * components + c;
      if (order == 1) {
        return f[0];
      }
      const double near = f[components] - f[0];
      return (order == 2 ? near / 2 : (8 * near - (f[3 * components] - f[2 * components])) / 12) / steps[i];
    };
    return {derivative(0), derivative(1), derivative(2)};
  }
};

class Slopes final : public On<SlopeKernels>
{
public:
  using On::On;

  Box take_logarithms(const Buffer<Nearby> &found, double otherwise, double *logarithms) override
  {
    const Nearby *all = found.data();
    const auto take = [=] RBFMAP_KERNEL(Index i) {
      logarithms[i] = std::log(all[i].spacing > 0 ? all[i].spacing : otherwise);
      return Box{{logarithms[i]}, {logarithms[i]}};
    };
    return parallel_reduce(exec_, "take logarithms", Range1D(found.size()).costing(20), Box{}, take, Sum{});
  }

  Buffer<double> interleave(Points points, int dimensions) override
  {
    Buffer<double> result(backend_, points.size * dimensions);
    double *values = result.data();
    parallel_for(exec_, "interleave", Range1D(points.size).costing(3),
                 [=] RBFMAP_KERNEL(Index i) { write_point(values, i, dimensions, points[i]); });
    return result;
  }

  Buffer<double> place_probes(Points points, double least, double largest, const Differences &differences) override
  {
    const int dimensions = differences.dimensions;
    const int order = differences.order;
    const double relative_step = differences.relative_step;
    Buffer<double> result(backend_, differences.probes() * dimensions);
    double *steps = differences.steps.data();
    double *probes = result.data();
    parallel_for(exec_, "place probes", Range1D(points.size).costing(50), [=] RBFMAP_KERNEL(Index i) {
      // A power of two is added without rounding.
      steps[i] = std::exp2(std::round(std::log2(relative_step * std::exp(clamp(steps[i], least, largest)))));
      for (int k = 0; k < dimensions * order; ++k) {
        const int axis = k / order;
        const int count = (k % 2 * 2 - 1) * (k % order / 2 + 1);
        const double way = count * steps[i];
        write_point(probes, i * dimensions * order + k, dimensions,
                    points[i] + Point{axis == 0 ? way : 0, axis == 1 ? way : 0, axis == 2 ? way : 0});
      }
    });
    return result;
  }

  void fit(const double *feet, bool unstretches, Differences &differences) override
  {
    // With J the derivative of the feet, values at the feet have the derivative Jᵀ times their gradient. That lies in
    // the range of J, whose singular values are near 1 along the mesh and near 0 across it.
    const Probes probes(differences);
    Point *projections = differences.projections.reserve(backend_, 3 * differences.points);
    parallel_for(exec_, "fit projections", Range1D(differences.points).costing(300), [=] RBFMAP_KERNEL(Index i) {
      Point j[3];
      for (int c = 0; c < probes.dimensions; ++c) {
        j[c] = probes.derive(feet, i, probes.dimensions, c);
      }
      const PrincipalAxes principal({dot(j[0], j[0]), dot(j[1], j[1]), dot(j[2], j[2])},
                                    {dot(j[1], j[2]), dot(j[0], j[2]), dot(j[0], j[1])});
      Point rows[3];
      for (int k = 0; k < 3 && along(principal.variances, k) > 0.1; ++k) {
        const Point u = principal.axes[k];
        const Point v = unstretches ? (1 / along(principal.variances, k)) * (u.x * j[0] + u.y * j[1] + u.z * j[2]) : u;
        for (int row = 0; row < 3; ++row) {
          rows[row] = rows[row] + along(u, row) * v;
        }
      }
      for (int row = 0; row < 3; ++row) {
        projections[3 * i + row] = rows[row];
      }
    });
  }

  void differentiate(const Differences &differences, const double *at_probes, double *slopes, int components) override
  {
    const Probes probes(differences);
    const Point *projections = differences.projections.data();
    parallel_for(exec_, "differentiate", Range1D(differences.points).costing(20 * components),
                 [=] RBFMAP_KERNEL(Index i) {
                   for (int c = 0; c < components; ++c) {
                     Point slope = probes.derive(at_probes, i, components, c);
                     if (projections != nullptr) {
                       const Point *rows = projections + 3 * i;
                       slope = {dot(rows[0], slope), dot(rows[1], slope), dot(rows[2], slope)};
                     }
                     write_point(slopes, i * components + c, probes.dimensions, slope);
                   }
                 });
  }
};

} // namespace

RBFMAP_PROVIDE(slopes, Slopes)

} // namespace rbfmap::kernels
