#pragma once

#include "base/failure.hpp"
#include "mapping/transfer.hpp"

#include <rbfmap/mapping.hpp>

#include <chrono>

namespace rbfmap
{

using Clock = std::chrono::steady_clock;

/// What the ranks of a distributed mapping must have in common at each call.
enum class Call { SetUp, Map, MapTransposed, MapPoints, Reserve, ReserveBoth, Other, Gradient };

constexpr std::uint64_t purpose(Call call, std::uint64_t detail = 0)
{
  return (detail << 8 | static_cast<std::uint64_t>(call)) << 2;
}

/// What lasts from one set-up to the next: the backend, the report, and the transfer for the current meshes.
struct [[gnu::visibility("hidden")]] Mapping::Implementation
{
  Options options;
  std::unique_ptr<Backend> backend;
  Report report;
  std::unique_ptr<Transfer> transfer;
  /// The source and the target, while `executor: auto` keeps them on the CPU.
  std::optional<std::array<MeshCopy, 2>> small;
  std::array<int, 2> reserved{};           ///< components, by direction
  std::vector<std::string> point_warnings; ///< those of the report that came from the latest `map_points`

  Implementation() = default;
  Implementation(const Implementation &) = delete;
  Implementation &operator=(const Implementation &) = delete;
  ~Implementation();

  void start(const Mesh &source, const Mesh &target, const Options &chosen);

  static void release(Backend * backend, std::unique_ptr<Transfer> & transfer);

  void prefer_gpu();

  /// Moves to the GPU if one of the arrays is there.
  void follow(std::initializer_list<std::span<const double>> arrays);

  /// Enters the backend for the work, and brings the memory figures up to date.
  template <class Work>
  void call(std::uint64_t purpose, const Work &work, const Stream *stream = nullptr)
  {
    const auto entered = [&] {
      if (backend->is_lost()) {
        fail(ErrorCode::ExecutorUnavailable, "The mapping has lost its GPU, since that was reset or the process was "
                                             "forked. Set up a new mapping.");
      }
      const BackendScope scope(*backend, stream != nullptr ? std::optional(stream->handle) : std::nullopt);
      work();
    };
    together(options.communicator.get(), purpose, entered);
    report.memory_bytes = static_cast<std::int64_t>(backend->held_memory());
    report.peak_memory_bytes = static_cast<std::int64_t>(backend->peak_memory());
  }

  void log(LogLevel level, std::string_view message) const;

  void log_warnings(std::size_t first) const;

  /// For what has been reserved.
  void warm_up(Transfer & own) const;

  void set_up(const Mesh *source, const Mesh *target, Clock::time_point start);

  void update(const Mesh *source, const Mesh *target);

  void map(Direction direction, std::span<const double> input, std::span<double> output, int components,
           const Stream *stream = nullptr);

  std::vector<double> map(Direction direction, std::span<const double> input, int components);

  MeshCopy copy(const Geometry &mesh);

  /// Maps once with the points in place of the mesh that holds the sites.
  void map_points(Constraint needed, std::span<const double> input, std::span<const double> points,
                  std::span<double> output, int components);
};

} // namespace rbfmap
