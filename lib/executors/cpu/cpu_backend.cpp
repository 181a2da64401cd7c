#include "executors/cpu/cpu_backend.hpp"

#include "base/failure.hpp"
#include "executors/cpu/forks.hpp"
#include "executors/cpu/host_memory.hpp"
#include "runtime/kernels.hpp"

#include <cstring>

namespace rbfmap
{
namespace
{

class CpuBackend final : public Backend
{
public:
  explicit CpuBackend(int threads)
      : exec_(cpu_executor(threads)), threads_(exec_.threads), dense_(make_lapack(exec_, threads))
  {
    kernels_ = kernels::make_all(*this, exec_);
  }

  [[nodiscard]] ExecutorKind kind() const override { return ExecutorKind::Cpu; }

  [[nodiscard]] std::string description() const override
  {
    const char *vectors = exec_.vectors == Vectors::Avx512 ? "AVX-512"
                          : exec_.vectors == Vectors::Avx2 ? "AVX2"
                                                           : "baseline";
    return fmt::format("{} thread{}, {} vectors", exec_.threads, exec_.threads == 1 ? "" : "s", vectors);
  }

  void enter(std::optional<void *> /*stream*/) noexcept override { exec_.threads = has_forked() ? 1 : threads_; }
  void set_poll(const std::function<void()> *poll) noexcept override { exec_.poll = poll; }

  [[nodiscard]] int *fault_flag() override { return &fault_flag_; }
  void synchronize() override {}

  [[nodiscard]] std::size_t free_memory() const override { return available_host_memory(); }

  [[nodiscard]] bool can_access(const void *pointer) const override
  {
    if (memory_kind(pointer) == MemoryKind::Device) {
      fail(ErrorCode::InvalidInput, "An array lies in device memory, but the mapping runs on the CPU. Set "
                                    "\"executor: cuda\", or copy the array to the host.");
    }
    return true;
  }

  void upload(void *to, const void *from, std::size_t bytes) override { copy(to, from, bytes); }

  void download(void *to, const void *from, std::size_t bytes) override { copy(to, from, bytes); }
  void copy(void *to, const void *from, std::size_t bytes) override
  {
    constexpr Index piece = 1 << 16;
    const auto size = static_cast<Index>(bytes);
    parallel_for(exec_, "copy", Range1D(divide_up(size, piece)).costing(piece / 8), [=](Index i) {
      std::memcpy(static_cast<std::byte *>(to) + i * piece, static_cast<const std::byte *>(from) + i * piece,
                  min(piece, size - i * piece));
    });
  }

  void zero(void *to, std::size_t bytes) override
  {
    parallel_for(exec_, "clear", Range1D(bytes),
                 [first = static_cast<std::byte *>(to)](Index i) { first[i] = std::byte{0}; });
  }

  void sort(std::uint64_t *keys, Vertex *values, Index count, int /*bits*/) override
  {
    radix_sort(*this, exec_, keys, values, count);
  }

  DenseAlgebra &dense() override { return *dense_; }

private:
  void *acquire(std::size_t bytes) override { return allocate_host(exec_, bytes); }
  void release(void *pointer, std::size_t bytes) noexcept override { release_host(pointer, bytes); }

  int fault_flag_ = 0;
  Executor exec_;
  int threads_;
  std::unique_ptr<DenseAlgebra> dense_;
};

} // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads)
{
  return std::make_unique<CpuBackend>(threads);
}

} // namespace rbfmap
