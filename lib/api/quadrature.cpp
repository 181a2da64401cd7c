#include "base/failure.hpp"
#include "executors/cpu/cpu_backend.hpp"
#include "mapping/build.hpp"
#include "mapping/matrix_export.hpp"

#include <rbfmap/quadrature.hpp>

namespace rbfmap
{

Quadrature make_quadrature(const Mesh &mesh, const QuadratureOptions &options)
{
  if (options.cell_dimension < 1 || options.cell_dimension > mesh.dimensions ||
      (options.is_pressure && options.cell_dimension != mesh.dimensions - 1)) {
    fail(ErrorCode::InvalidOption,
         "A quadrature in {}D cannot have the cell_dimension {}. A pressure takes one less than the mesh has, and all "
         "else at most as many.",
         mesh.dimensions, options.cell_dimension);
  }
  Quadrature result;
  as_guest([&] {
    const std::unique_ptr<Backend> backend = make_cpu_backend(0);
    const Options loads{.constraint = Constraint::NodalLoads};
    Geometry cells(*backend, mesh, loads, 1, "mesh");
    const Geometry cloud(*backend, {options.within, mesh.dimensions}, loads, 1, "set of points");
    Buffer<double> points;
    if (const std::optional<Csr> weights =
            sample_cells(*backend, cells, options.cell_dimension, options.is_pressure, cloud, points)) {
      result = {points.read(), export_matrix(entries_of(*weights), {&cells, options.is_pressure ? mesh.dimensions : 1},
                                             {nullptr, weights->columns})};
    }
  });
  return result;
}

} // namespace rbfmap
