// The sparse formats against each other and against cuSPARSE, on the matrices that the methods make.

#include "benchmark.hpp"
#include "clusters/stencil_kernels.hpp"

#include <dlfcn.h>

using namespace rbfmap;

namespace
{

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
  const auto vendor = backend.vendor_product(matrix);
  print_row(what + ": CSR", csr, "ms", "cuSPARSE", median_ms(21, [&] {
              vendor->multiply(x.data(), y.data());
              backend.synchronize();
            }));
}

} // namespace

void benchmark_sparse()
{
  auto *make =
      reinterpret_cast<MakeGpuBackend *>(dlsym(dlopen(RBFMAP_CUDA_MODULE, RTLD_NOW), "rbfmap_make_cuda_backend"));
  if (make == nullptr) {
    throw std::runtime_error("Cannot load " RBFMAP_CUDA_MODULE);
  }
  const std::unique_ptr<Backend> backend(make(RBFMAP_VERSION, -1, -1, 0));
  const BackendScope entered(*backend);
  const auto tree_of = [&](const workloads::Cloud &cloud) {
    const Buffer<double> xyz(*backend, std::span(cloud.coordinates));
    return backend->trees().build(backend->fields().load_points(xyz.data(), std::ssize(cloud), 3, {}).view());
  };
  for (const auto &[name, workload] : named_workloads) {
    const workloads::Pair meshes = workload(1000000);
    const Tree centres = tree_of(meshes.source);
    const Tree sites = tree_of(meshes.target);
    const Anchors anchors = backend->clusters().find_anchors(centres, sites.points.view(), {});
    const ClusterInputs inputs{
        .centres = centres.points.view(), .sites = sites.points.view(), .max_amplification = 100};
    ClusterSummary summary;
    const Csr stencils =
        backend->sparse().to_csr(build_stencils(*backend, centres, inputs, {32, {}, Rule::Smooth, &anchors}, summary));
    compare(*backend, name + ", 32 neighbours", stencils, 0.99);
    compare(*backend, name + ", their transpose", backend->sparse().transpose(stencils), 1.125);
    const Basis basis{BasisFunction::CompactPolynomialC2, name == "cube" ? 0.0288 : 0.01};
    StencilKernels &kernels = backend->stencils();
    compare(*backend, name + ", C2 with 100 neighbours",
            kernels.assemble(basis, centres, kernels.count_entries(basis, centres)), 1.125);
  }
}
