#pragma once

// The OpenMP side of <rbfmap/parallel.hpp>.

#include <rbfmap/parallel/environment.hpp>
#include <rbfmap/parallel/executor.hpp>
#include <rbfmap/parallel/team.hpp>

#include <atomic>
#include <exception>
#include <type_traits>
#include <utility>

namespace rbfmap::detail::host
{

/// Work is cut into chunks of about this cost, whatever the number of threads, so that results never depend on it.
inline constexpr Index chunk_cost = 8192;
/// Below this cost, waking threads takes longer than they save.
inline constexpr Index parallel_cost = 131072;

template <int Width>
using Lanes = std::integral_constant<int, Width>;

// Inlined loops take minutes to compile under a sanitizer. With RBFMAP_PLAIN_LOOPS, those of every width are ordinary
// baseline code. Both attributes go together, since a call between instruction sets would misplace its vectors.
#ifdef RBFMAP_PLAIN_LOOPS
#define RBFMAP_LOOP_ATTRIBUTES(...)
#else
#define RBFMAP_LOOP_ATTRIBUTES(...) [[__VA_ARGS__]]
#endif

// A loop is inlined whole into one function per instruction set, so the rest of the program needs no compiler flag.
// It works on its own copy of what it captured, which the body's stores cannot alias.
template <class Loop>
RBFMAP_LOOP_ATTRIBUTES(gnu::flatten)
auto run_baseline(const Loop &shared, Index begin, Index end)
{
  const Loop loop = shared;
  return loop(begin, end, Lanes<2>{});
}

#if defined(__x86_64__) && !defined(RBFMAP_GPU_BUILD)
template <class Loop>
RBFMAP_LOOP_ATTRIBUTES(gnu::flatten, gnu::target("avx2,fma"))
auto run_avx2(const Loop &shared, Index begin, Index end)
{
  const Loop loop = shared;
  return loop(begin, end, Lanes<4>{});
}

#ifdef __clang__
#define RBFMAP_AVX512 "avx2,fma,avx512f,avx512dq,avx512vl,avx512bw"
#else
#define RBFMAP_AVX512 "avx2,fma,avx512f,avx512dq,avx512vl,avx512bw,prefer-vector-width=512"
#endif

template <class Loop>
RBFMAP_LOOP_ATTRIBUTES(gnu::flatten, gnu::target(RBFMAP_AVX512))
auto run_avx512(const Loop &shared, Index begin, Index end)
{
  const Loop loop = shared;
  return loop(begin, end, Lanes<8>{});
}
#endif

/// A source whose loops gain nothing from vectors may define RBFMAP_SCALAR_LOOPS, and compiles three times as fast.
template <class Loop>
auto run([[maybe_unused]] const Executor &exec, const Loop &loop, Index begin, Index end)
{
#if defined(__x86_64__) && !defined(RBFMAP_GPU_BUILD) && !defined(RBFMAP_SCALAR_LOOPS)
  if (exec.vectors == Vectors::Avx512) {
    return run_avx512(loop, begin, end);
  }
  if (exec.vectors == Vectors::Avx2) {
    return run_avx2(loop, begin, end);
  }
#endif
  return run_baseline(loop, begin, end);
}

/// Carries the first exception out of an OpenMP region, where it would end the process. Later work is skipped.
class Failure
{
public:
  template <class Work>
  void guard(const Work &work) noexcept
  {
    try {
      if (!failed_.load(std::memory_order_relaxed)) {
        work();
      }
    } catch (...) {
      if (!failed_.exchange(true)) {
        first_ = std::current_exception();
      }
    }
  }

  void rethrow() const
  {
    if (first_) {
      std::rethrow_exception(first_);
    }
  }

private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr first_;
};

/// A range of items cut into chunks.
struct Chunks {
  Index items;
  Index cost;

  [[nodiscard]] Index length() const { return max<Index>(chunk_cost / max<Index>(cost, 1), 1); }
  [[nodiscard]] Index count() const { return divide_up(items, length()); }

  /// All threads or one: libgomp ends and restarts threads whenever a team's size changes.
  [[nodiscard]] int threads(const Executor &exec) const
  {
    return exec.threads > 1 && items > 1 && items * cost >= parallel_cost ? exec.threads : 1;
  }

  /// Calls `task(chunk, begin, end)` for every chunk.
  template <class Task>
  void each(const Executor &exec, const Task &task) const
  {
    if (items * cost <= chunk_cost) {
      task(Index{0}, Index{0}, items);
      return;
    }
    const Index step = length();
    const Index chunks = count();
    const auto one = [&](Index chunk, bool is_caller) {
      task(chunk, chunk * step, min(items, (chunk + 1) * step));
      if (exec.poll != nullptr && is_caller) {
        (*exec.poll)();
      }
    };
    if (threads(exec) == 1) {
      for (Index chunk = 0; chunk < chunks; ++chunk) {
        one(chunk, true);
      }
      return;
    }
    // The host may have started OpenMP's threads, with traps of its own.
    std::fenv_t callers;
    std::fegetenv(&callers);
    Failure failure;
    std::atomic<Index> next = 0;
#pragma omp parallel num_threads(exec.threads)
    {
      const FloatingPointScope environment(&callers);
      const bool is_caller = omp_get_thread_num() == 0;
      if (cost < 16 && items * cost < 16 * parallel_cost) { // Equal parts keep their data in one core's cache.
#pragma omp for schedule(static) nowait
        for (Index chunk = 0; chunk < chunks; ++chunk) {
          failure.guard([&] { one(chunk, is_caller); });
        }
      } else {
        // Threads take a small share of what is left: long runs keep them on pages of their own, and short ones let all
        // end together. OpenMP's guided schedule starts with runs so long that one slow core holds up the rest.
        for (Index first = 0; first < chunks;) {
          const Index end = first + max<Index>((chunks - first) / (3 * exec.threads), 1);
          if (next.compare_exchange_weak(first, end, std::memory_order_relaxed)) {
            for (; first < end; ++first) {
              failure.guard([&] { one(first, is_caller); });
            }
          }
        }
      }
    }
    failure.rethrow();
  }
};

template <class Loop>
void run_chunks(const Executor &exec, Chunks chunks, const Loop &loop)
{
  chunks.each(exec, [&](Index, Index begin, Index end) { run(exec, loop, begin, end); });
}

template <class Body>
void for_range(const Executor &exec, Range1D range, const Body &body)
{
  run_chunks(exec, {range.size(), range.cost}, [body](Index begin, Index end, auto) {
    for (Index i = begin; i < end; ++i) {
      body(i);
    }
  });
}

template <int Rank, class Body>
void for_range(const Executor &exec, Range<Rank> range, Flat, const Body &body)
{
  run_chunks(exec, {range.size(), range.cost}, [body, range](Index begin, Index end, auto) {
    const Index nx = range.along(0);
    const Index ny = range.along(1);
    Index first = begin % nx;
    Index j = begin / nx % ny;
    Index k = begin / nx / ny;
    for (Index left = end - begin; left > 0; first = 0) {
      const Index last = min(nx, first + left);
      for (Index i = first; i < last; ++i) {
        call<Rank>(body, i, j, k);
      }
      left -= last - first;
      if (++j == ny) {
        j = 0;
        ++k;
      }
    }
  });
}

template <int Rank, class Body>
void for_range(const Executor &exec, Range<Rank> range, Tiled tile, const Body &body)
{
  const Range3D grid(divide_up<Index>(range.along(0), tile.x), divide_up<Index>(range.along(1), tile.y),
                     divide_up<Index>(range.along(2), tile.z));
  for_range(exec, grid.costing(range.cost * (range.size() / grid.size())), Flat{}, [=](Index x, Index y, Index z) {
    for (Index k = z * tile.z; k < min(range.along(2), (z + 1) * tile.z); ++k) {
      for (Index j = y * tile.y; j < min(range.along(1), (y + 1) * tile.y); ++j) {
        const Index last = min(range.along(0), (x + 1) * tile.x);
        for (Index i = x * tile.x; i < last; ++i) {
          call<Rank>(body, i, j, k);
        }
      }
    }
  });
}

/// The scratch memory of one loop. The calling thread keeps it for its next, so that a map allocates nothing.
class TeamMemory
{
public:
  struct alignas(ScratchSize::alignment) Line {
    std::byte bytes[ScratchSize::alignment];
  };

  explicit TeamMemory(std::size_t lines) : block_(std::exchange(spare(), {}))
  {
    if (block_.lines < lines) {
      delete[] block_.first;
      block_ = {new Line[lines], lines};
    }
  }

  TeamMemory(const TeamMemory &) = delete;
  TeamMemory &operator=(const TeamMemory &) = delete;

  ~TeamMemory() { delete[](block_.lines <= most_kept ? std::exchange(spare(), block_) : block_).first; }

  [[nodiscard]] Line *data() const { return block_.first; }

private:
  struct Block {
    Line *first;
    std::size_t lines;
  };

  static constexpr std::size_t most_kept = (std::size_t{64} << 20) / sizeof(Line);

  /// It has no destructor, so it still serves loops that run while the process exits.
  static Block &spare()
  {
    thread_local Block block{};
    thread_local const struct Owner {
      ~Owner() { delete[] std::exchange(block, {}).first; }
    } owner;
    return block;
  }

  Block block_;
};

template <class Body>
void for_teams(const Executor &exec, const TeamRange &teams, const Body &body)
{
  const Chunks chunks{teams.count, teams.cost};
  const int threads = chunks.threads(exec);
  // The spare lines keep one thread's prefetches out of the next thread's memory.
  const std::size_t lines = teams.scratch.bytes / sizeof(TeamMemory::Line) + 4;
  const TeamMemory memory(lines * threads);
  run_chunks(exec, chunks, [body, lines, threads, first = memory.data()](Index begin, Index end, auto lanes) {
    auto *scratch = reinterpret_cast<std::byte *>(first + (threads > 1 ? lines * omp_get_thread_num() : 0));
    for (Index i = begin; i < end; ++i) {
      VectorTeam<decltype(lanes)::value> team(i, scratch);
      body(team);
    }
  });
}

template <class T, class Term, class Combine>
auto folding(const T &identity, const Term &term, const Combine &combine)
{
  return [=](Index begin, Index end, auto) {
    T total = identity;
    for (Index i = begin; i < end; ++i) {
      total = combine(total, term(i));
    }
    return total;
  };
}

/// The result of `fold` for each chunk.
template <class T, class Fold>
std::unique_ptr<T[]> fold_chunks(const Executor &exec, Chunks chunks, const Fold &fold)
{
  auto parts = std::make_unique<T[]>(chunks.count());
  chunks.each(exec, [&](Index chunk, Index begin, Index end) { parts[chunk] = run(exec, fold, begin, end); });
  return parts;
}

template <class T, class Term, class Combine>
T reduce(const Executor &exec, Range1D range, T identity, const Term &term, const Combine &combine)
{
  const Chunks chunks{range.size(), range.cost};
  const auto fold = folding(identity, term, combine);
  T total = identity;
  if (chunks.threads(exec) == 1) {
    chunks.each(exec, [&](Index, Index begin, Index end) { total = combine(total, run(exec, fold, begin, end)); });
    return total;
  }
  const auto parts = fold_chunks<T>(exec, chunks, fold);
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    total = combine(total, parts[chunk]);
  }
  return total;
}

template <class T, class Term, class Write>
void scan(const Executor &exec, Range1D range, const Term &term, const Write &write)
{
  const auto from = [&](T offset) {
    return [term, write, offset](Index begin, Index end, auto) {
      T before = offset;
      for (Index i = begin; i < end; ++i) {
        const T value = term(i);
        write(i, before, value);
        before += value;
      }
    };
  };
  const Chunks chunks{range.size(), range.cost};
  // Two threads gain nothing from reading every term twice.
  if (chunks.threads(exec) <= 2) {
    run(exec, from(0), 0, range.size());
    return;
  }
  const auto offsets = fold_chunks<T>(exec, chunks, folding(T{0}, term, Sum{}));
  T total = 0;
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    const T part = std::exchange(offsets[chunk], total);
    total += part;
  }
  chunks.each(exec, [&](Index chunk, Index begin, Index end) { run(exec, from(offsets[chunk]), begin, end); });
}

} // namespace rbfmap::detail::host
