#pragma once

// Test functions on meshes, and how far a result is from them.

#include "study/meshes.hpp"
#include "study/results.hpp"

#include <rbfmap/quadrature.hpp>

namespace rbfmap::study
{

using Values = std::vector<double>;

struct Samples {
  Values values{};
  int components = 1;
};

/// The function's values at the mesh's points. Points that take no part get 0, as they do in a result.
Samples sample(const TestFunction &function, const io::MeshFile &mesh, Constraint constraint);

/// A mesh with what integrates over its cells.
class Integrator
{
public:
  /// `scale` is the mapping's scale for this mesh. The integrator is empty if the mesh has no sound cells of the
  /// options' dimension.
  Integrator(const io::MeshFile &mesh, int dimensions, double scale, QuadratureOptions options);

  [[nodiscard]] bool empty() const { return quadrature_.points.empty(); }

  /// The nodal loads of a function, or its integrals over the cells.
  [[nodiscard]] Values integrate(const TestFunction &function) const;

  /// What `integrate` gives for the constant 1.
  [[nodiscard]] Values weights() const;

private:
  [[nodiscard]] Values multiply(const Values &at_points) const;

  const io::MeshFile &mesh_;
  int dimensions_;
  double scale_;
  Quadrature quadrature_;
};

/// The length of each vertex's vector, or of its components from `first` up to `end`.
Values magnitudes(const Values &values, int components, std::size_t first = 0, std::size_t end = SIZE_MAX);

/// The root mean square over the vertices that take part, and the maximum.
std::pair<double, double> norms(const Values &magnitudes, std::int64_t vertices);

/// The change of the weighted sum, over that of the source's magnitude; NaN if either mesh has no weights.
double conservation_error(const Samples &source, const Values &mapped, const std::pair<Values, Values> &weights);

/// Records how far `mapped` is from `exact`, and returns both and their difference on the mesh.
io::MeshData compare(const io::MeshData &mesh, std::int64_t vertices, Values mapped, Samples exact, Result &result);

} // namespace rbfmap::study
