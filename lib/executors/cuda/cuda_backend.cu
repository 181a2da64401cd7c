#include "executors/cuda/device.hpp"
#include "executors/cuda/libraries.hpp"
#include "runtime/kernels.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <string_view>

namespace rbfmap
{
namespace
{

[[noreturn]] void unavailable(const std::string &reason)
{
  cudaGetLastError();
  throw Error(ErrorCode::ExecutorUnavailable, reason);
}

/// The driver's functions for contexts, which the runtime does not offer.
struct Driver {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY); // the runtime has loaded it
  decltype(&cuCtxGetCurrent) get_context = reinterpret_cast<decltype(get_context)>(dlsym(library, "cuCtxGetCurrent"));
  decltype(&cuCtxSetCurrent) set_context = reinterpret_cast<decltype(set_context)>(dlsym(library, "cuCtxSetCurrent"));
  decltype(&cuCtxGetId) get_id = reinterpret_cast<decltype(get_id)>(dlsym(library, "cuCtxGetId"));

  static const Driver &get()
  {
    static const Driver instance;
    return instance;
  }
};

/// A thread's context, to return to. Going back with cudaSetDevice would create a context on GPU 0 for a caller that
/// has none.
class Context
{
public:
  void save() { Driver::get().get_context(&context_); }
  void restore() const noexcept { Driver::get().set_context(context_); }

  /// The context's id, which changes with a reset of the device.
  [[nodiscard]] std::optional<unsigned long long> id() const noexcept
  {
    unsigned long long id = 0;
    return Driver::get().get_id(context_, &id) == CUDA_SUCCESS ? std::optional(id) : std::nullopt;
  }

private:
  CUcontext context_ = nullptr;
};

/// Names both versions if the driver is older than the toolkit, which matters for a GPU without machine code.
std::string driver_remedy()
{
  int version = 0;
  cudaDriverGetVersion(&version);
  const auto spelled = [](int number) {
    return std::to_string(number / 1000) + '.' + std::to_string(number % 1000 / 10);
  };
  return version >= CUDART_VERSION
             ? ""
             : " The NVIDIA driver supports CUDA " + spelled(version) + ", and rbfmap was built with " +
                   spelled(CUDART_VERSION) + ": update the driver.";
}

__global__ void probe_kernel() {}

int choose_device(int wanted, int rank_on_node)
{
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    unavailable(std::string("CUDA finds no GPU (") + cudaGetErrorString(status) +
                "). Check the NVIDIA driver with nvidia-smi, and CUDA_VISIBLE_DEVICES." + driver_remedy());
  }
  if (wanted >= count) {
    throw Error(ErrorCode::InvalidOption, "gpu-device-id is " + std::to_string(wanted) + ", but CUDA finds only " +
                                              std::to_string(count) + " GPU(s), numbered from 0.");
  }
  if (wanted < 0 && rank_on_node >= 0) {
    return rank_on_node % count;
  }
  if (wanted < 0) {
    check(cudaGetDevice(&wanted), "find the device");
  }
  return wanted;
}

class CudaBackend final : public Backend
{
public:
  CudaBackend(int device, int threads) : number_(device), threads_(cpu_executor(threads).threads)
  {
    caller_.save();
    cudaFuncAttributes attributes{};
    cudaError_t status = cudaSetDevice(number_);
    status = status == cudaSuccess ? cudaFuncGetAttributes(&attributes, probe_kernel) : status;
    own_.save();
    caller_.restore();
    if (status != cudaSuccess) {
      unavailable("GPU " + std::to_string(number_) + " cannot run rbfmap's kernels (" + cudaGetErrorString(status) +
                  "). Check that it is free, and that the build's CMAKE_CUDA_ARCHITECTURES covers it." +
                  driver_remedy());
    }
    const BackendScope entered(*this);
    id_ = own_.id();
    // GPUs for graphics have the instruction too, but compute doubles 32 or 64 times slower than floats.
    int slowness = 0;
    check(cudaDeviceGetAttribute(&slowness, cudaDevAttrSingleToDoublePrecisionPerfRatio, number_), "query the device");
    has_tensor_cores_ = attributes.ptxVersion >= 80 && slowness <= 4;
    device_ = &Device::get(number_, id_.value_or(0));
    lane_ = device_->take_lane();
    if (!lane_->exec.is_gpu()) {
      lane_->exec = cuda_executor();
    }
    exec_ = lane_->exec;
    kernels_ = kernels::make_all(*this, exec_);
  }

  ~CudaBackend() override
  {
    caller_.save();
    cudaSetDevice(number_);
    dense_.reset();
    cudaStreamSynchronize(lane_->stream);
    lane_.reset();
    caller_.restore();
  }

  [[nodiscard]] ExecutorKind kind() const override { return ExecutorKind::Cuda; }
  [[nodiscard]] ExecutorTraits traits() const override
  {
    return {.is_asynchronous = true,
            .stores_costly_functions = true,
            .prefers_ell = true,
            .has_tensor_cores = has_tensor_cores_,
            .least_pairs_for_fast_sums = 22000}; // where the maps of suite `crossover` break even, on average
  }

  [[nodiscard]] std::string description() const override
  {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, number_), "query the device");
    return std::string(properties.name) + " (GPU " + std::to_string(number_) + "), " +
           std::to_string(properties.totalGlobalMem >> 20) + " MiB";
  }

  [[nodiscard]] int device() const override { return number_; }
  [[nodiscard]] int *fault_flag() override { return lane_->fault_flag; }
  [[nodiscard]] bool is_lost() const noexcept override { return getpid() != process_ || own_.id() != id_; }

  [[nodiscard]] std::string memory_name() const override
  {
    std::array<char, 32> bus{};
    check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), number_), "query the device");
    return bus.data();
  }

  void enter(std::optional<void *> stream) noexcept override
  {
    caller_.save();
    cudaSetDevice(number_); // if this fails, so does the next call, and that one throws
    ordered_ = false;
    if (!lane_) {
      return;
    }
    exec_.stream = stream ? static_cast<cudaStream_t>(*stream) : lane_->stream;
    // All streams share the work arrays, so each visit follows the last. A graph's launches are the caller's to order.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (stream) {
      cudaStreamIsCapturing(exec_.stream, &capture);
    } else {
      wait_for_thread_stream();
    }
    has_guests_ = has_guests_ || stream;
    ordered_ = has_guests_ && capture == cudaStreamCaptureStatusNone;
    if (ordered_) {
      cudaStreamWaitEvent(exec_.stream, lane_->done);
    }
  }

  void leave() noexcept override
  {
    if (ordered_) {
      cudaEventRecord(lane_->done, exec_.stream);
    }
    caller_.restore();
  }

  [[nodiscard]] std::size_t free_memory() const override { return device_->available_memory(); }

  [[nodiscard]] bool can_access(const void *pointer) const override
  {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer), "locate an array");
    return attributes.type == cudaMemoryTypeManaged ||
           (attributes.type == cudaMemoryTypeDevice && attributes.device == number_);
  }

  [[nodiscard]] bool is_on_host(const void *pointer) const override
  {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer), "locate an array");
    return attributes.type != cudaMemoryTypeDevice;
  }

  void upload(void *to, const void *from, std::size_t bytes) override
  {
    device_->upload(to, from, bytes, exec_.stream, threads_);
  }

  void download(void *to, const void *from, std::size_t bytes) override
  {
    device_->download(to, from, bytes, exec_.stream, threads_);
  }

  void copy(void *to, const void *from, std::size_t bytes) override
  {
    if (bytes > 0) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec_.stream), "copy");
    }
  }

  void zero(void *to, std::size_t bytes) override
  {
    if (bytes > 0) {
      check(cudaMemsetAsync(to, 0, bytes, exec_.stream), "clear memory");
    }
  }

  std::shared_ptr<double[]> make_mailbox(Index count, bool on_device) override
  {
    // Not from the pool, whose memory the libraries cannot share between processes.
    const std::size_t bytes = count * sizeof(double);
    double *memory = nullptr;
    check(on_device ? cudaMalloc(&memory, bytes) : cudaHostAlloc(&memory, bytes, cudaHostAllocMapped),
          "allocate memory for messages");
    return {memory, on_device ? cudaFree : cudaFreeHost};
  }

  void synchronize() override { rbfmap::synchronize(exec_); }

  void sort(std::uint64_t *keys, Vertex *values, Index count, int bits) override
  {
    device_sort(*this, exec_.stream, keys, values, count, bits);
  }

  DenseAlgebra &dense() override
  {
    if (!dense_) {
      dense_ = make_cusolver(*this, exec_.stream);
    }
    return *dense_;
  }

  std::unique_ptr<VendorProduct> vendor_product(const Csr &matrix) override
  {
    return make_cusparse_product(*this, exec_.stream, matrix);
  }

private:
  /// Our stream waits for the legacy default stream by itself, but not for the per-thread one.
  static void wait_for_thread_stream() noexcept
  {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(cudaStreamPerThread, &capture);
    if (capture == cudaStreamCaptureStatusNone) {
      cudaStreamSynchronize(cudaStreamPerThread);
    }
  }

  void *acquire(std::size_t bytes) override { return device_->allocate(bytes, exec_.stream); }
  void release(void *pointer, std::size_t bytes) noexcept override { device_->release(pointer, bytes, exec_.stream); }

  int number_;
  int threads_;
  bool has_tensor_cores_ = false;
  pid_t process_ = getpid();
  Context caller_;
  Context own_;
  std::optional<unsigned long long> id_;
  Device *device_ = nullptr;
  Executor exec_;
  std::shared_ptr<Lane> lane_;
  bool has_guests_ = false; ///< whether a caller's stream has been used
  bool ordered_ = false;
  std::unique_ptr<DenseAlgebra> dense_;
};

} // namespace
} // namespace rbfmap

extern "C" RBFMAP_API rbfmap::Backend *rbfmap_make_cuda_backend(const char *version, int device, int rank_on_node,
                                                                int threads)
{
  if (std::string_view(version) != RBFMAP_VERSION) {
    rbfmap::unavailable(std::string("librbfmap_cuda.so is version " RBFMAP_VERSION ", but librbfmap.so is version ") +
                        version + ". Install both from one build.");
  }
  return new rbfmap::CudaBackend(rbfmap::choose_device(device, rank_on_node), threads);
}
