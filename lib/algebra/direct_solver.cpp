#include "algebra/direct_solver.hpp"

#include "algebra/global_kernels.hpp"

namespace rbfmap
{

DirectSolver::DirectSolver(Backend &backend, Points centres, const Vertex *member_offsets, Basis basis,
                           double smoothing, Matrix conditions, bool definite)
    : matrix_(backend, centres.size, centres.size)
{
  GlobalKernels &kernels = backend.global();
  const Matrix c = matrix_.view();
  kernels.assemble(basis, centres, centres, c);
  if (smoothing > 0) {

    kernels.add_to_diagonal(c, smoothing, member_offsets);
  }

  // One pass over C gives CQ and, from a vector of noise, the size of a typical eigenvalue.
  const Index terms = conditions.columns;
  const MatrixBuffer probes(backend, c.rows, terms + 1);
  const Matrix noise = probes.view().column(terms);
  kernels.combine(1, conditions, 0, {probes.view().data, c.rows, terms, noise.stride});
  kernels.fill_noise(noise);
  const Matrix images = coupling_.reshape(backend, c.rows, terms + 1);
  backend.dense().multiply(1, c, probes.view(), 0, images);
  const double noise_norm = kernels.norm(noise);
  const double typical = kernels.norm(images.column(terms)) / noise_norm;
  coupling_.reshape(backend, c.rows, terms);

  if (terms > 0) {
    project(backend, conditions, typical > 0 ? typical : 1, definite);
  }
  factors_ = backend.dense().factorize(c, definite);
  if (!failed_centre()) {
    // Noise has a part of about 1/√n along each eigenvector, so both factors fall short by up to √n.
    solve(noise);
    const double estimate = typical * (kernels.norm(noise) / noise_norm) * std::sqrt(static_cast<double>(c.rows));
    condition_ = std::isfinite(estimate) ? std::max(estimate, 1.0) : infinity;
  }
}

void DirectSolver::project(Backend &backend, Matrix conditions, double sigma, bool lower_only)
{
  // PCP + σQQᵀ = C - QZᵀ - ZQᵀ with Z = CQ - Q (QᵀCQ + σI) / 2.
  const MatrixBuffer small(backend, conditions.columns, conditions.columns);
  const MatrixBuffer z(backend, conditions.rows, conditions.columns);
  backend.dense().multiply(1, transposed(conditions), coupling(), 0, small.view());
  backend.global().add_to_diagonal(small.view(), sigma, nullptr);
  backend.global().combine(1, coupling(), 0, z.view());
  backend.dense().multiply(-0.5, conditions, small.view(), 1, z.view());
  backend.global().subtract_symmetric(matrix_.view(), conditions, z.view(), lower_only);
}

} // namespace rbfmap
