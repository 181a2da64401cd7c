#pragma once

// The CUDA side of <rbfmap/parallel.hpp>.

#include <rbfmap/parallel/cuda_status.hpp>
#include <rbfmap/parallel/executor.hpp>
#include <rbfmap/parallel/team.hpp>

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/mman.h>

namespace rbfmap
{
namespace detail::cuda
{

inline constexpr int block_size = 256;
/// Reductions and scans use at most this many blocks, each of which leaves one value.
inline constexpr int most_parts = 1024;
inline constexpr std::size_t largest_part = 64;
inline constexpr Index longest_grid_x = 2147483647;
inline constexpr Index longest_grid_y = 65535;

/// Names what is launched during its lifetime, for Nsight.
struct Label {
  explicit Label(const char *text) { nvtxRangePushA(text); }
  Label(const Label &) = delete;
  ~Label() { nvtxRangePop(); }
};

template <class... Parameters, class... Arguments>
void launch(const Executor &exec, const char *label, void (*kernel)(Parameters...), dim3 grid, dim3 block,
            std::size_t shared, const Arguments &...arguments)
{
  const Label range(label);
  kernel<<<grid, block, shared, exec.stream>>>(arguments...);
  check(cudaGetLastError(), label);
}

inline unsigned blocks_for(Index items, Index per_block, Index limit = longest_grid_x)
{
  return static_cast<unsigned>(min(divide_up(items, per_block), limit));
}

__device__ inline Index first_item()
{
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline Index item_stride()
{
  return Index{gridDim.x} * blockDim.x;
}

template <class Body>
__global__ void range_kernel(Index count, const Body body)
{
#pragma unroll 1
  for (Index i = first_item(); i < count; i += item_stride()) {
    body(i);
  }
}

template <class Body>
void for_range(const Executor &exec, const char *label, Range1D range, const Body &body)
{
  // Small blocks spread long bodies evenly over the multiprocessors. The threads of a warp wait for each other's
  // branches, so very long bodies share a warp only as far as it takes to run all of them at once.
  const Index sharing = divide_up(range.size(), Index{16} * exec.multiprocessors);
  const int threads = range.cost >= 3000 && sharing < 32 ? static_cast<int>(sharing)
                      : range.cost >= 100                ? 64
                                                         : block_size;
  launch(exec, label, range_kernel<Body>, blocks_for(range.size(), threads), threads, 0, range.size(), body);
}

/// Enough blocks to keep every multiprocessor busy to the end, and few enough to make starting them cheap.
inline Index plenty_of_blocks(const Executor &exec)
{
  return Index{256} * exec.multiprocessors;
}

template <int Rank, class Word, class Body>
__global__ void flat_kernel(Index count, Word nx, Word ny, const Body body)
{
#pragma unroll 1
  for (Index item = first_item(); item < count; item += item_stride()) {
    const Word rest = static_cast<Word>(item) / nx;
    const Word k = Rank == 2 ? 0 : rest / ny;
    call<Rank>(body, static_cast<Word>(item) - rest * nx, rest - k * ny, k);
  }
}

template <int Rank, class Body>
void for_range(const Executor &exec, const char *label, Range<Rank> range, Flat, const Body &body)
{
  const Index count = range.size();
  // A 32-bit division is several times cheaper.
  const unsigned blocks = blocks_for(count, block_size, plenty_of_blocks(exec));
  if (count <= UINT32_MAX) {
    launch(exec, label, flat_kernel<Rank, std::uint32_t, Body>, blocks, block_size, 0, count, range.along(0),
           range.along(1), body);
  } else {
    launch(exec, label, flat_kernel<Rank, std::uint64_t, Body>, blocks, block_size, 0, count, range.along(0),
           range.along(1), body);
  }
}

/// The compiler cannot move a body's loads past its stores, so a body may do that itself: `fixed(i)` returns a body
/// for that first index alone.
template <class Body>
__device__ auto fix_first_index(const Body &body, Index i)
{
  if constexpr (requires { body.fixed(i); }) {
    return body.fixed(i);
  } else {
    return body;
  }
}

/// A block works through `run` tiles that follow each other along the second axis.
template <int Rank, class Body>
__global__ void tiled_kernel(const Range<Rank> range, Index run, const Body general)
{
  const Index i = first_item();
  const Index begin = blockIdx.y * run * blockDim.y + threadIdx.y;
  const auto count = static_cast<int>(min(range.along(1), (blockIdx.y + 1) * run * blockDim.y) - begin);
  Index k = Index{blockIdx.z} * blockDim.z + threadIdx.z;
  if (i >= range.along(0) || k >= range.along(2)) {
    return;
  }
  const auto body = fix_first_index(general, i);
  do {
    if (blockDim.y == 1) { // With a known step, addresses become constant offsets.
#pragma unroll 4
      for (int j = 0; j < count; ++j) {
        call<Rank>(body, i, begin + j, k);
      }
    } else {
#pragma unroll 1
      for (int j = 0; j < count; j += blockDim.y) {
        call<Rank>(body, i, begin + j, k);
      }
    }
  } while (Rank == 3 && (k += Index{gridDim.z} * blockDim.z) < range.along(2));
}

template <int Rank, class Body>
void for_range(const Executor &exec, const char *label, Range<Rank> range, Tiled tile, const Body &body)
{
  constexpr Index longest_run = 12;
  dim3 grid(blocks_for(range.along(0), tile.x), 1, blocks_for(range.along(2), tile.z, longest_grid_y));
  const Index tiles = divide_up<Index>(range.along(1), tile.y);
  const Index affordable = tiles * grid.x * grid.z / (plenty_of_blocks(exec) / 4);
  const Index run = max(min(affordable, longest_run), divide_up(tiles, longest_grid_y));
  grid.y = blocks_for(tiles, run);
  launch(exec, label, tiled_kernel<Rank, Body>, grid, dim3(tile.x, tile.y, tile.z), 0, range, run, body);
}

/// Tiles one row high, whose idle warps end at once; flat indices where most of a warp would idle. In the benchmark's
/// suite `policies` on an H100, tiles take 7% longer at a first extent of 20, and 8% less at 50.
template <int Rank, class Body>
void for_range(const Executor &exec, const char *label, Range<Rank> range, const Body &body)
{
  if (range.along(0) >= 48) {
    for_range(exec, label, range, Tiled{block_size, 1, 1}, body);
  } else {
    for_range(exec, label, range, Flat{}, body);
  }
}

template <class Body>
__global__ void team_kernel(Index first, const Body body)
{
  extern __shared__ __align__(16) std::byte team_scratch[];
  Team team(first + blockIdx.x, team_scratch);
  body(team);
}

template <class Body>
__global__ void spilled_team_kernel(Index count, std::byte *memory, std::size_t bytes, const Body body)
{
  for (Index i = blockIdx.x; i < count; i += gridDim.x) {
    Team team(i, memory + blockIdx.x * bytes);
    body(team);
    __syncthreads();
  }
}

template <class Body>
void for_teams(const Executor &exec, const char *label, const TeamRange &teams, const Body &body)
{
  const std::size_t bytes = teams.scratch.bytes;
  if (bytes <= static_cast<std::size_t>(exec.shared_memory)) {
    if (bytes > 48 * 1024) {
      check(cudaFuncSetAttribute(team_kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize, exec.shared_memory),
            label);
    }
    for (Index first = 0; first < teams.count; first += longest_grid_x) {
      launch(exec, label, team_kernel<Body>, blocks_for(teams.count - first, 1), teams.threads, bytes, first, body);
    }
    return;
  }
  // Too much for shared memory: a few resident blocks work in device memory, within 1 GiB where possible.
  const Index affordable = max<Index>((Index{1} << 30) / static_cast<Index>(bytes), 1);
  const unsigned blocks = blocks_for(teams.count, 1, min<Index>(4 * exec.multiprocessors, affordable));
  std::byte *memory = nullptr;
  int device = 0;
  int has_pools = 0; // virtual GPUs may have none
  check(cudaGetDevice(&device), label);
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device), label);
  check(has_pools != 0 ? cudaMallocAsync(&memory, blocks * bytes, exec.stream) : cudaMalloc(&memory, blocks * bytes),
        label);
  const auto release = [&](std::byte *pointer) {
    has_pools != 0 ? cudaFreeAsync(pointer, exec.stream) : cudaFree(pointer);
  };
  const std::unique_ptr<std::byte, decltype(release)> owner(memory, release);
  launch(exec, label, spilled_team_kernel<Body>, blocks, teams.threads, 0, teams.count, memory, bytes, body);
}

/// Combines one value per thread, in a fixed order. Every thread gets the result.
template <class T, class Combine>
__device__ T reduce_block(T value, const Combine &combine)
{
  __shared__ alignas(T) std::byte memory[block_size * sizeof(T)];
  T *values = reinterpret_cast<T *>(memory);
  values[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) {
      values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
    }
    __syncthreads();
  }
  return values[0];
}

/// Each block reduces `length` consecutive terms.
template <class T, class Term, class Combine>
__global__ void __launch_bounds__(block_size)
    reduce_kernel(Index count, Index length, T total, const Term term, const Combine combine, T *parts)
{
  const Index end = min(count, (blockIdx.x + 1) * length);
  for (Index i = blockIdx.x * length + threadIdx.x; i < end; i += block_size) {
    total = combine(total, term(i));
  }
  total = reduce_block(total, combine);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = total;
  }
}

/// Host memory that every GPU can write, one per thread. Copying a reduction's parts would take as long as reducing.
/// The pages are our own: a reset of a GPU would free those of cudaHostAlloc unnoticed, but only unpins these.
class PinnedParts
{
public:
  PinnedParts(const PinnedParts &) = delete;

  static PinnedParts &of_this_thread()
  {
    thread_local PinnedParts parts;
    return parts;
  }

  [[nodiscard]] const void *on_host() const { return pages_; }

  [[nodiscard]] void *on_device() const
  {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pages_), "locate a workspace");
    if (attributes.type == cudaMemoryTypeUnregistered) {
      check(cudaHostRegister(pages_, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped), "pin a workspace");
      check(cudaPointerGetAttributes(&attributes, pages_), "locate a workspace");
    }
    return attributes.devicePointer;
  }

private:
  static constexpr std::size_t bytes = most_parts * largest_part;

  PinnedParts() : pages_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
  {
    check(pages_ == MAP_FAILED ? cudaErrorMemoryAllocation : cudaSuccess, "allocate a workspace");
  }

  ~PinnedParts()
  {
    cudaHostUnregister(pages_);
    munmap(pages_, bytes);
  }

  void *pages_;
};

inline Index part_length(Index count)
{
  return round_up<Index>(divide_up<Index>(count, most_parts), block_size);
}

template <class T, class Term, class Combine>
T reduce(const Executor &exec, const char *label, Index count, T identity, const Term &term, const Combine &combine)
{
  static_assert(sizeof(T) <= largest_part && std::is_trivially_copyable_v<T>);
  const Index length = part_length(count);
  const unsigned blocks = blocks_for(count, length);
  const PinnedParts &parts = PinnedParts::of_this_thread();
  launch(exec, label, reduce_kernel<T, Term, Combine>, blocks, block_size, 0, count, length, identity, term, combine,
         static_cast<T *>(parts.on_device()));
  check(cudaStreamSynchronize(exec.stream), label);
  for (unsigned block = 0; block < blocks; ++block) {
    identity = combine(identity, static_cast<const T *>(parts.on_host())[block]);
  }
  return identity;
}

template <class T, class Term, class Write>
__global__ void __launch_bounds__(block_size)
    scan_kernel(Index count, Index length, const T *parts, const Term term, const Write write)
{
  constexpr int warps = block_size / 32;
  __shared__ T warp_totals[warps];
  T before = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_size) {
    before += parts[block];
  }
  before = reduce_block(before, Sum{});
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const Index end = min(count, (blockIdx.x + 1) * length);
  for (Index first = blockIdx.x * length; first < end; first += block_size) {
    const Index i = first + threadIdx.x;
    const T value = i < end ? static_cast<T>(term(i)) : T{0};
    T running = value;
    for (int step = 1; step < 32; step *= 2) {
      const T other = __shfl_up_sync(~0U, running, step);
      running += lane >= step ? other : T{0};
    }
    if (lane == 31) {
      warp_totals[warp] = running;
    }
    __syncthreads();
    T own = before + running - value;
    for (int other = 0; other < warps; ++other) {
      own += other < warp ? warp_totals[other] : T{0};
      before += warp_totals[other];
    }
    if (i < end) {
      write(i, own, value);
    }
    __syncthreads();
  }
}

template <class T, class Term, class Write>
void scan(const Executor &exec, const char *label, Index count, const Term &term, const Write &write)
{
  const Index length = part_length(count);
  const unsigned blocks = blocks_for(count, length);
  T *parts = static_cast<T *>(exec.workspace.get());
  if (blocks > 1) {
    launch(exec, label, reduce_kernel<T, Term, Sum>, blocks, block_size, 0, count, length, T{0}, term, Sum{}, parts);
  }
  launch(exec, label, scan_kernel<T, Term, Write>, blocks, block_size, 0, count, length, parts, term, write);
}

inline void wait(const Executor &exec, const char *label)
{
  check(cudaStreamSynchronize(exec.stream), label);
}

} // namespace detail::cuda

/// A stream of the current device. That device must be current at every launch.
inline Executor cuda_executor(cudaStream_t stream = nullptr)
{
  using detail::cuda::check;
  Executor exec{.stream = stream};
  int device = 0;
  void *workspace = nullptr;
  check(cudaGetDevice(&device), "find the device");
  check(cudaDeviceGetAttribute(&exec.multiprocessors, cudaDevAttrMultiProcessorCount, device), "query the device");
  check(cudaDeviceGetAttribute(&exec.shared_memory, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "query the device");
  check(cudaMalloc(&workspace, detail::cuda::most_parts * sizeof(Index)), "allocate a workspace");
  exec.workspace.reset(workspace, [](void *pointer) { cudaFree(pointer); });
  return exec;
}

} // namespace rbfmap
