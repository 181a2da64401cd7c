// The sparse formats against each other and against cuSPARSE, on the matrices that the methods make.

#include "benchmark.hpp"
#include "solvers/stencil_matrix.hpp"

#include <cusparse.h>
#include <dlfcn.h>

using namespace rbfmap;

namespace
{

void check(cusparseStatus_t status)
{
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(cusparseGetErrorString(status));
  }
}

/// cuSPARSE's CSR product that repeats bit for bit, with the 32-bit offsets that favour it.
double cusparse_ms(Backend &backend, const Csr &matrix, double *x, double *y)
{
  const std::vector<Index> wide = matrix.offsets.read();
  const std::vector<Vertex> narrow(wide.begin(), wide.end());
  const Buffer<Vertex> offsets(backend, std::span(narrow));
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  check(cusparseCreate(&handle));
  check(cusparseCreateCsr(&a, matrix.rows(), matrix.columns, matrix.values.size(), offsets.data(),
                          matrix.indices.data(), matrix.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  check(cusparseCreateDnVec(&from, matrix.columns, x, CUDA_R_64F));
  check(cusparseCreateDnVec(&to, matrix.rows(), y, CUDA_R_64F));
  const double one = 1;
  const double zero = 0;
  const auto call = [&](auto routine, auto last) {
    check(routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, from, &zero, to, CUDA_R_64F,
                  CUSPARSE_SPMV_CSR_ALG2, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const Buffer<std::byte> workspace(backend, static_cast<Index>(bytes) + 1);
  call(cusparseSpMV_preprocess, workspace.data());
  const double ms = median_ms(21, [&] {
    call(cusparseSpMV, workspace.data());
    cudaDeviceSynchronize();
  });
  cusparseDestroyDnVec(to);
  cusparseDestroyDnVec(from);
  cusparseDestroySpMat(a);
  cusparseDestroy(handle);
  return ms;
}

void compare(Backend &backend, const std::string &what, const Csr &matrix, double width_over_mean)
{
  const workloads::Values values = workloads::noise(matrix.columns);
  const Buffer<double> x(backend, std::span(values));
  const Buffer<double> y(backend, matrix.rows());
  const auto time = [&](const auto &form) {
    return median_ms(21, [&] {
      backend.sparse().multiply(form, {x.data(), 1}, {y.data(), 1});
      backend.synchronize();
    });
  };
  const double mean = static_cast<double>(matrix.values.size()) / static_cast<double>(matrix.rows());
  const Hybrid hybrid = backend.sparse().to_hybrid(matrix, static_cast<int>(std::ceil(width_over_mean * mean)));
  const double csr = time(matrix);
  print_row(what + ": hybrid", time(hybrid), "ms", "CSR", csr);
  print_row(what + ": CSR", csr, "ms", "cuSPARSE", cusparse_ms(backend, matrix, x.data(), y.data()));
}

} // namespace

void benchmark_sparse()
{
  auto *make =
      reinterpret_cast<MakeCudaBackend *>(dlsym(dlopen(RBFMAP_CUDA_MODULE, RTLD_NOW), "rbfmap_make_cuda_backend"));
  if (make == nullptr) {
    throw std::runtime_error("Cannot load " RBFMAP_CUDA_MODULE);
  }
  const std::unique_ptr<Backend> backend(make(RBFMAP_VERSION, -1, 0));
  const Visit visit(*backend);
  const auto tree_of = [&](const workloads::Cloud &cloud) {
    const Buffer<double> xyz(*backend, std::span(cloud.coordinates));
    return backend->trees().build(backend->fields().load_points(xyz.data(), std::ssize(cloud), 3, {}).view());
  };
  for (const auto &[name, workload] : named_workloads) {
    const workloads::Pair meshes = workload(1000000);
    const Tree centres = tree_of(meshes.source);
    const Tree sites = tree_of(meshes.target);
    const Recipe recipe{
        .centres = centres.points.view(), .sites = sites.points.view(), .mesh_extent = 1, .max_amplification = 100};
    const Csr stencils = backend->sparse().to_csr(build_stencils(*backend, centres, recipe, {.size = 32}));
    compare(*backend, name + ", 32 neighbours", stencils, 0.99);
    compare(*backend, name + ", their transpose", backend->sparse().transpose(stencils), 1.125);
    const Basis basis{BasisFunction::CompactPolynomialC2, name == "cube" ? 0.0288 : 0.01};
    StencilKernels &kernels = backend->stencils();
    compare(*backend, name + ", C2 with 100 neighbours",
            kernels.assemble(basis, centres, kernels.count_entries(basis, centres)), 1.125);
  }
}
