#include "api/executors.hpp"

#include "base/failure.hpp"
#include "basis/monomials.hpp"

#include <rbfmap/basis/table.h>

#include <dlfcn.h>

#include <cmath>
#include <filesystem>

namespace rbfmap
{
namespace
{

const rbfmap_basis *load(const std::string &path)
{
  // It stays loaded, since OpenMP's idle threads and the CUDA runtime may still point into it.
  void *library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    fail(ErrorCode::InvalidOption, "Cannot load the basis-library: {}. Check its path.", dlerror());
  }
  auto *entry = reinterpret_cast<const rbfmap_basis *(*)()>(dlsym(library, "rbfmap_custom_basis"));
  if (entry == nullptr) {
    fail(ErrorCode::InvalidOption, "The basis-library \"{}\" holds no basis function. Add RBFMAP_EXPORT_BASIS to it.",
         path);
  }
  return entry();
}

void check(const rbfmap_basis &basis)
{
  if (basis.version > RBFMAP_BASIS_VERSION) {
    fail(ErrorCode::InvalidOption, "The custom basis function is built for a newer rbfmap. Build it for this one.");
  }
  const int degree = basis.definite_from_degree;
  if (degree != RBFMAP_NOT_DEFINITE && (degree < -1 || degree > highest_degree)) {
    fail(ErrorCode::InvalidOption, "The custom basis function has definite_from_degree = {}. Give -1 to {}, or none.",
         degree, highest_degree);
  }
  for (const double r : {0.0, 1e-12, 1e-3, 0.5, 1.0, 2.0, 10.0}) {
    if (!std::isfinite(basis.value(r))) {
      fail(ErrorCode::InvalidOption, "The custom basis function is {} at r = {}. Make it finite for every r from 0.",
           basis.value(r), r);
    }
  }
}

} // namespace

Options with_custom_basis(Options options)
{
  if (!options.basis_library.empty()) {
    options.custom_basis = load(options.basis_library);
  }
  if (options.custom_basis != nullptr) {
    check(*options.custom_basis);
    options.basis_function = BasisFunction::Custom;
  }
  return options;
}

} // namespace rbfmap
