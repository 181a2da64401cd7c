#pragma once

#include "base/points.hpp"
#include "runtime/hooks.hpp"
#include "runtime/kernel_groups.hpp"
#include "runtime/recycler.hpp"

#include <rbfmap/error.hpp>
#include <rbfmap/options.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace rbfmap
{

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define RBFMAP_DECLARE(Interface, name) class Interface;
RBFMAP_KERNEL_GROUPS(RBFMAP_DECLARE)
#undef RBFMAP_DECLARE
class DenseAlgebra;
struct Csr;

/// A vendor library's product of one sparse matrix with a contiguous vector.
class VendorProduct
{
public:
  virtual ~VendorProduct() = default;
  virtual void multiply(const double *x, double *y) = 0;
};

/// All kernels, compiled for one executor.
struct Kernels {
#define RBFMAP_HOLD(Interface, name) std::shared_ptr<Interface> name;
  RBFMAP_KERNEL_GROUPS(RBFMAP_HOLD)
#undef RBFMAP_HOLD
};

/// What host code needs to know of an executor. The defaults are a CPU's.
struct ExecutorTraits {
  /// Whether operations are queued, so that waiting for them has a cost and a caller's stream can take them.
  bool is_asynchronous = false;
  /// Whether reading a matrix's entry is faster than computing a logarithm or an exponential.
  bool stores_costly_functions = false;
  /// Whether a sparse product is faster if neighbouring rows lie side by side.
  bool prefers_ell = false;
  /// Whether it multiplies tiles of doubles so fast that eight columns cost no more than reading a matrix.
  bool has_tensor_cores = false;
  /// From so many pairs per point on, a fast sum may beat the exact one. It evaluates some thousand for each point.
  double least_pairs_for_fast_sums = 5000;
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
  [[nodiscard]] virtual ExecutorTraits traits() const { return {}; }
  [[nodiscard]] virtual std::string description() const = 0;

  /// The GPU's number, or -1.
  [[nodiscard]] virtual int device() const { return -1; }

  /// Makes the backend's device current and restores the caller's. All else happens between the two; see
  /// `BackendScope`. Work goes to the given stream or the backend's own, and follows that of earlier scopes.
  virtual void enter(std::optional<void *> /*stream*/) noexcept {}
  virtual void leave() noexcept {}

  /// Whether a fork or a reset has taken the device away. Nothing that the backend holds may then be used or freed.
  [[nodiscard]] virtual bool is_lost() const noexcept { return false; }

  /// What long operations call now and then, or null; see `Polling`.
  virtual void set_poll(const std::function<void()> * /*poll*/) noexcept {}

  /// Equal for the backends on one machine that allocate from the same memory.
  [[nodiscard]] virtual std::string memory_name() const { return "host"; }

  void *allocate(std::size_t bytes)
  {
    if (void *pointer = recycling_ ? recycler_.take(bytes) : nullptr) {
      return pointer;
    }
    std::size_t capacity = recycling_ ? Recycler::with_room(bytes) : bytes;
    void *pointer = nullptr;
    try {
      pointer = take(capacity);
    } catch (const Error &) {
      if (recycler_.spare_bytes() == 0 && capacity == bytes) {
        throw;
      }
      release_spare();
      pointer = take(capacity = bytes);
    }
    try {
      if (capacity != bytes) {
        recycler_.remember(pointer, capacity);
      }
    } catch (...) {
      give_back(pointer, capacity);
      throw;
    }
    return pointer;
  }

  void deallocate(void *pointer, std::size_t bytes) noexcept
  {
    const std::size_t capacity = recycler_.capacity(pointer, bytes);
    if (!recycling_ || !recycler_.keep(pointer, capacity)) {
      give_back(pointer, capacity);
    }
  }

  /// See `Recycling`.
  void release_spare(bool all = true) noexcept
  {
    recycler_.trim(all, [this](void *pointer, std::size_t capacity) { give_back(pointer, capacity); });
  }

  /// A flag in host memory that kernels can set, so that the host learns of a fault without waiting for a copy.
  [[nodiscard]] virtual int *fault_flag() = 0;

  /// Memory that both kernels and a message-passing library can use: the device's own if the library takes that, and
  /// otherwise the host's.
  [[nodiscard]] virtual std::shared_ptr<double[]> make_mailbox(Index count, bool /*on_device*/)
  {
    return std::make_shared<double[]>(count);
  }

  [[nodiscard]] std::size_t held_memory() const { return held_; }
  [[nodiscard]] std::size_t peak_memory() const { return peak_; }
  [[nodiscard]] std::size_t available_memory() const { return free_memory() + recycler_.spare_bytes(); }
  /// The ranks that allocate from the same memory, this one included.
  int sharers = 1;

  /// Whether kernels can use a caller's array as it is. Otherwise it has to be uploaded or downloaded.
  [[nodiscard]] virtual bool can_access(const void *pointer) const = 0;

  /// Whether the host can read an array that kernels cannot. Otherwise it lies on another GPU.
  [[nodiscard]] virtual bool is_on_host(const void * /*pointer*/) const { return true; }

  virtual void upload(void *to, const void *from, std::size_t bytes) = 0;
  virtual void download(void *to, const void *from, std::size_t bytes) = 0;
  virtual void copy(void *to, const void *from, std::size_t bytes) = 0; ///< within the executor's memory
  virtual void zero(void *to, std::size_t bytes) = 0;
  virtual void synchronize() = 0;

  /// Sorts keys that are below 2^bits, and their values with them. Equal keys keep their order.
  virtual void sort(std::uint64_t *keys, Vertex *values, Index count, int bits) = 0;

  /// Started on first use, since the GPU's libraries are heavy.
  virtual DenseAlgebra &dense() = 0;

  /// Null if the executor has none for this matrix, whose arrays must outlive it.
  virtual std::unique_ptr<VendorProduct> vendor_product(const Csr & /*matrix*/) { return nullptr; }

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define RBFMAP_OFFER(Interface, name)                                                                                  \
  [[nodiscard]] Interface &name() const                                                                                \
  {                                                                                                                    \
    return *kernels_.name;                                                                                             \
  }
  RBFMAP_KERNEL_GROUPS(RBFMAP_OFFER)
#undef RBFMAP_OFFER
  // NOLINTEND(bugprone-macro-parentheses)

protected:
  [[nodiscard]] virtual std::size_t free_memory() const = 0;
  virtual void *acquire(std::size_t bytes) = 0;
  virtual void release(void *pointer, std::size_t bytes) noexcept = 0;

  Kernels kernels_;

private:
  friend class Recycling;

  void *take(std::size_t capacity)
  {
    void *pointer = acquire(rbfmap_hook_request != nullptr ? rbfmap_hook_request(capacity) : capacity);
    account(static_cast<std::ptrdiff_t>(capacity));
    return pointer;
  }

  void give_back(void *pointer, std::size_t capacity) noexcept
  {
    recycler_.forget(pointer);
    release(pointer, capacity);
    account(-static_cast<std::ptrdiff_t>(capacity));
  }

  void account(std::ptrdiff_t change) noexcept
  {
    held_ += change;
    peak_ = max(peak_, held_);
    if (rbfmap_hook_held != nullptr) {
      rbfmap_hook_held(change);
    }
  }

  Recycler recycler_;
  bool recycling_ = false;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

/// Keeps a backend entered for a scope.
class BackendScope
{
public:
  explicit BackendScope(Backend &backend, std::optional<void *> stream = {}) : backend_(backend)
  {
    backend_.enter(stream);
  }
  BackendScope(const BackendScope &) = delete;
  BackendScope &operator=(const BackendScope &) = delete;
  ~BackendScope() { backend_.leave(); }

private:
  Backend &backend_;
};

/// For a scope, `Options::poll` may end any operation. So that scope must only write to what it has made itself.
class Polling
{
public:
  Polling(Backend &backend, const Options &options) : backend_(backend)
  {
    backend_.set_poll(options.poll ? &options.poll : nullptr);
  }
  Polling(const Polling &) = delete;
  Polling &operator=(const Polling &) = delete;
  ~Polling() { backend_.set_poll(nullptr); }

private:
  Backend &backend_;
};

/// For a scope, allocations reuse what the last such scope freed. What none of them wanted is released at its end.
class Recycling
{
public:
  explicit Recycling(Backend &backend) : backend_(backend) { backend_.recycling_ = true; }
  Recycling(const Recycling &) = delete;
  Recycling &operator=(const Recycling &) = delete;

  ~Recycling()
  {
    backend_.recycling_ = false;
    backend_.release_spare(false);
  }

private:
  Backend &backend_;
};

/// The entry point of a GPU's module. With a device of -1, the ranks of a machine take its GPUs in turn, and a
/// process that is no rank (-1) takes its current one.
using MakeGpuBackend = Backend *(const char *version, int device, int rank_on_node, int threads);

} // namespace rbfmap
