#include "methods/global/kernel_matrix.hpp"

#include "algebra/global_kernels.hpp"
#include "clusters/stencil_kernels.hpp"
#include "runtime/dense_algebra.hpp"
#include "runtime/storage.hpp"

namespace rbfmap
{

KernelMatrix::KernelMatrix(Backend &backend, const Centres &centres, Basis basis, const Options &options,
                           double tolerance)
    : backend_(backend), centres_(centres), basis_(basis), smoothing_(options.smoothing),
      sum_(backend, basis, {centres.points(), &centres.tree(), nullptr}, {centres.points(), &centres.tree(), nullptr},
           options.summation, tolerance)
{
  // For `method: rbf`, the key speaks of the clusters.
  const ExecutionMode mode = options.method == Method::Auto ? ExecutionMode::Auto : options.execution_mode;
  const double all = static_cast<double>(centres.size()) * static_cast<double>(centres.size());
  if (has_support_radius(basis.function) && basis.length < centres.extent() / 2) {
    Buffer<Index> offsets = backend.stencils().count_entries(basis, centres.tree());
    const auto entries = static_cast<double>(offsets.read(centres.size()));
    local_ = entries < all / 4;
    if (local_ && should_store(backend, mode, 12 * entries, "the sparse kernel matrix")) {
      sparse_.emplace(backend, backend.stencils().assemble(basis, centres.tree(), std::move(offsets))).allow_vendor();
    }
  }
  // Reading a stored entry beats computing it only for logarithms and exponentials, and only on a GPU. The benchmark's
  // suites `storage` and `storage-cpu` compare the two.
  if (!local_ && (mode == ExecutionMode::MinimalCompute || sum_.is_exact(0)) &&
      (mode != ExecutionMode::Auto || (backend.traits().stores_costly_functions && row_of(basis.function).is_costly)) &&
      should_store(backend, mode, 8 * all, "the kernel matrix")) {
    backend.global().assemble(basis, centres.points(), centres.points(),
                              dense_.reshape(backend, centres.size(), centres.size()));
  }
}

void KernelMatrix::multiply(Matrix x, Matrix y, int level, std::vector<double> *errors)
{
  if (sparse_) {
    sparse_->multiply(x, y);
  } else if (local_) {
    backend_.stencils().evaluate(basis_, centres_.points(), centres_.tree(), x, y);
  } else if (stored()) {
    backend_.dense().multiply(1, transposed(dense_.view()), x, 0, y);
  } else {
    sum_.multiply(x, y, level);
  }
  if (errors != nullptr) {
    is_exact(level) ? errors->assign(x.columns, 0) : void(*errors = sum_.find_errors(x, y));
  }
  if (smoothing_ > 0) {
    backend_.global().add_smoothing(smoothing_, centres_.member_offsets(), x, y);
  }
}

} // namespace rbfmap
