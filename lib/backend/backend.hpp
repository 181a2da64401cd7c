#pragma once

#include "base/points.hpp"

#include <rbfmap/options.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace rbfmap
{

class BlockKernels;
class ClusterKernels;
class DenseAlgebra;
class FieldKernels;
class GlobalKernels;
class SparseKernels;
class StencilKernels;
class TreeKernels;
struct Csr;

/// A vendor library's product of one sparse matrix with a contiguous vector.
class VendorProduct
{
public:
  virtual ~VendorProduct() = default;
  virtual void multiply(const double *x, double *y) = 0;
};

/// The kernels of lib/kernels, compiled for one executor.
struct Kernels {
  std::shared_ptr<FieldKernels> fields;
  std::shared_ptr<TreeKernels> trees;
  std::shared_ptr<GlobalKernels> global;
  std::shared_ptr<ClusterKernels> clusters;
  std::shared_ptr<BlockKernels> blocks;
  std::shared_ptr<SparseKernels> sparse;
  std::shared_ptr<StencilKernels> stencils;
};

/// What an executor offers to one mapping: memory and coarse operations. Operations run in the order of their calls;
/// those that return something to the host wait for it.
class Backend
{
public:
  Backend() = default;
  Backend(const Backend &) = delete;
  Backend &operator=(const Backend &) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual ExecutorKind kind() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;

  /// Makes the backend's device current and restores the caller's. All else happens between the two; see `Visit`.
  virtual void enter() noexcept = 0;
  virtual void leave() noexcept = 0;

  void *allocate(std::size_t bytes)
  {
    void *pointer = acquire(bytes);
    held_ += bytes;
    peak_ = max(peak_, held_);
    return pointer;
  }

  void deallocate(void *pointer, std::size_t bytes) noexcept
  {
    release(pointer, bytes);
    held_ -= bytes;
  }

  [[nodiscard]] std::size_t held_memory() const { return held_; }
  [[nodiscard]] std::size_t peak_memory() const { return peak_; }
  [[nodiscard]] virtual std::size_t available_memory() const = 0;

  /// Whether kernels can use a caller's array as it is. Otherwise it has to be uploaded or downloaded.
  [[nodiscard]] virtual bool can_access(const void *pointer) const = 0;

  virtual void upload(void *to, const void *from, std::size_t bytes) = 0;
  virtual void download(void *to, const void *from, std::size_t bytes) = 0;
  virtual void zero(void *to, std::size_t bytes) = 0;
  virtual void synchronize() = 0;

  /// Sorts keys that are below 2^bits, and their values with them. Equal keys keep their order.
  virtual void sort(std::uint64_t *keys, Vertex *values, Index count, int bits) = 0;

  /// Started on first use, since the GPU's libraries are heavy.
  virtual DenseAlgebra &dense() = 0;

  /// Null if the executor has none for this matrix, whose arrays must outlive it.
  virtual std::unique_ptr<VendorProduct> vendor_product(const Csr & /*matrix*/) { return nullptr; }

  [[nodiscard]] FieldKernels &fields() const { return *kernels_.fields; }
  [[nodiscard]] TreeKernels &trees() const { return *kernels_.trees; }
  [[nodiscard]] GlobalKernels &global() const { return *kernels_.global; }
  [[nodiscard]] ClusterKernels &clusters() const { return *kernels_.clusters; }
  [[nodiscard]] BlockKernels &blocks() const { return *kernels_.blocks; }
  [[nodiscard]] SparseKernels &sparse() const { return *kernels_.sparse; }
  [[nodiscard]] StencilKernels &stencils() const { return *kernels_.stencils; }

protected:
  virtual void *acquire(std::size_t bytes) = 0;
  virtual void release(void *pointer, std::size_t bytes) noexcept = 0;

  Kernels kernels_;

private:
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

/// Keeps a backend entered for a scope.
class Visit
{
public:
  explicit Visit(Backend &backend) : backend_(backend) { backend_.enter(); }
  Visit(const Visit &) = delete;
  Visit &operator=(const Visit &) = delete;
  ~Visit() { backend_.leave(); }

private:
  Backend &backend_;
};

/// The entry point of librbfmap_cuda.so. A device of -1 means the caller's current one.
using MakeCudaBackend = Backend *(const char *version, int device, int threads);

} // namespace rbfmap
