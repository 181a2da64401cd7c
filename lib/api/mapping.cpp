#include "api/custom_basis.hpp"
#include "api/executors.hpp"
#include "base/failure.hpp"
#include "distributed/distributed_operator.hpp"
#include "distributed/ranks.hpp"
#include "executors/cpu/device_pointers.hpp"
#include "mapping/field_transfer.hpp"

#include <rbfmap/mapping.hpp>

#include <algorithm>
#include <chrono>

namespace rbfmap
{
namespace
{

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start)
{
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// What the ranks of a distributed mapping must have in common at each call.
enum class Call { SetUp, Map, MapTransposed, MapPoints, Reserve, ReserveBoth, Other };

std::uint64_t purpose(Call call, std::uint64_t detail = 0)
{
  return (detail << 8 | static_cast<std::uint64_t>(call)) << 2;
}

/// All that decides the result. Where and how it is computed may differ between ranks, and so may a path.
std::uint64_t digest(Options options, int dimensions)
{
  options.dimensions = dimensions;
  std::string text;
  for (const auto &[key, value] : options.settings()) {
    constexpr std::string_view own[] = {"executor", "gpu-device-id", "n-threads", "execution-mode", "basis-library"};
    text += std::ranges::count(own, key) == 0 ? fmt::format("{}={} ", key, value) : "";
  }
  return std::hash<std::string>{}(text);
}

/// Lets a call through every 50 ms, which feels immediate and costs nothing.
std::function<void()> throttled(std::function<void()> poll)
{
  return [poll = std::move(poll), last = Clock::now()]() mutable {
    if (seconds_since(last) > 0.05) {
      poll();
      last = Clock::now();
    }
  };
}

/// For a mesh without cells or a subset.
MeshCopy copy_of(const Mesh &mesh, const std::string &former_name = {})
{
  return {{mesh.coordinates.begin(), mesh.coordinates.end()},
          mesh.dimensions,
          {},
          mesh.name.empty() ? former_name : mesh.name};
}

} // namespace

struct Mapping::Implementation {
  Options options;
  std::unique_ptr<Backend> backend;
  Report report;
  std::unique_ptr<Mapper> mapper;
  /// The source and the target, while `executor: auto` keeps them on the CPU.
  std::optional<std::array<MeshCopy, 2>> small;
  std::array<int, 2> reserved{};           ///< components, by direction
  std::vector<std::string> point_warnings; ///< those of the report that came from the latest `map_points`

  void start(const Mesh &source, const Mesh &target, const Options &chosen)
  {
    const auto start = Clock::now();
    together(chosen.communicator.get(), purpose(Call::SetUp), [&] {
      chosen.validate();
      options = with_custom_basis(chosen);
      options.poll = chosen.poll && !chosen.communicator ? throttled(chosen.poll) : nullptr;
      if (options.communicator) {
        options.communicator->set_purpose(purpose(Call::SetUp, digest(chosen, source.dimensions)));
      }
      if (is_small(options, source, target)) {
        small = {copy_of(source), copy_of(target)};
      }
      backend = make_backend(small ? Options{.executor = ExecutorKind::Cpu, .n_threads = options.n_threads} : options);
    });
    if (options.communicator) {
      options.communicator = options.communicator->duplicate();
    }
    call(purpose(Call::SetUp), [&] { set_up(&source, &target, start); });
  }

  Implementation() = default;
  Implementation(const Implementation &) = delete;
  Implementation &operator=(const Implementation &) = delete;

  ~Implementation()
  {
    if (backend && backend->is_lost()) { // its memory is gone, and the addresses may be the host's by now
      std::ignore = mapper.release();
      std::ignore = backend.release();
    }
    release(backend.get(), mapper);
  }

  static void release(Backend *backend, std::unique_ptr<Mapper> &mapper)
  {
    if (backend != nullptr) {
      const Visit visit(*backend);
      mapper.reset();
      backend->release_spare();
    }
  }

  void prefer_gpu()
  {
    if (!small) {
      return;
    }
    std::unique_ptr<Backend> other;
    as_guest([&] { other = make_backend(options); });
    if (other->kind() == ExecutorKind::Cuda) {
      std::unique_ptr<Mapper> old = std::move(mapper);
      Report before = std::exchange(report, {});
      std::swap(backend, other);
      try {
        call(purpose(Call::SetUp), [&] {
          const std::array meshes{(*small)[0].view(), (*small)[1].view()};
          set_up(&meshes[0], &meshes[1], Clock::now());
        });
      } catch (...) {
        backend = std::move(other);
        mapper = std::move(old);
        report = std::move(before);
        throw;
      }
      release(other.get(), old);
    }
    small.reset();
  }

  /// Moves to the GPU if one of the arrays is there.
  void follow(std::initializer_list<std::span<const double>> arrays)
  {
    if (small && std::ranges::any_of(arrays, [](auto array) {
          return !array.empty() && memory_kind(array.data()) != MemoryKind::Host;
        })) {
      prefer_gpu();
    }
  }

  /// Enters the backend for the work, and brings the memory figures up to date.
  template <class Work>
  void call(std::uint64_t purpose, const Work &work, const Stream *stream = nullptr)
  {
    const auto entered = [&] {
      if (backend->is_lost()) {
        fail(ErrorCode::ExecutorUnavailable, "The mapping has lost its GPU, since that was reset or the process was "
                                             "forked. Set up a new mapping.");
      }
      const Visit visit(*backend, stream != nullptr ? std::optional(stream->handle) : std::nullopt);
      work();
    };
    together(options.communicator.get(), purpose, std::cref(entered)); // a reference allocates nothing
    report.memory_bytes = static_cast<std::int64_t>(backend->held_memory());
    report.peak_memory_bytes = static_cast<std::int64_t>(backend->peak_memory());
  }

  void log(LogLevel level, std::string_view message) const
  {
    if (options.log) {
      options.log({level, message, 1});
    }
  }

  void log_warnings(std::size_t first) const
  {
    for (std::size_t i = first; i < report.warnings.size(); ++i) {
      log(LogLevel::Warning, report.warnings[i]);
    }
  }

  void set_up(const Mesh *source, const Mesh *target, Clock::time_point start)
  {
    auto next = std::make_unique<Mapper>(*backend, options.communicator ? make_distributed_engine : make_local_engine,
                                         options, report, source, target, mapper.get());
    for (const Direction direction : {Direction::SourceToTarget, Direction::TargetToSource}) {
      if (const int components = reserved[static_cast<int>(direction)]; components > 0) {
        next->rehearse(direction, components);
      }
    }
    if (options.communicator) {
      share_findings(*options.communicator, report);
    }
    report.setup_seconds = seconds_since(start);
    log_warnings(0);
    log(LogLevel::Info,
        fmt::format("Set up {} from {} to {} vertices on {} in {:.3g} s.", to_string(report.method),
                    report.source_vertices, report.target_vertices, to_string(report.executor), report.setup_seconds));
    if (options.communicator) {
      options.communicator->agree(); // all ranks change over, or none
    }
    mapper = std::move(next);
    point_warnings.clear();
  }

  void update(const Mesh *source, const Mesh *target)
  {
    const auto start = Clock::now();
    std::optional<std::array<MeshCopy, 2>> next;
    as_guest([&] {
      if (small && is_small(options, source != nullptr ? *source : (*small)[0].view(),
                            target != nullptr ? *target : (*small)[1].view())) {
        next = {source != nullptr ? copy_of(*source, (*small)[0].name) : (*small)[0],
                target != nullptr ? copy_of(*target, (*small)[1].name) : (*small)[1]};
      }
    });
    if (!next) {
      prefer_gpu();
    }
    call(purpose(Call::SetUp), [&] {
      mapper->settle();
      const Recycling recycling(*backend);
      Report before = std::exchange(report, {});
      try {
        set_up(source, target, start);
      } catch (...) {
        report = std::move(before);
        throw;
      }
    });
    small = std::move(next);
  }

  void map(Direction direction, std::span<const double> input, std::span<double> output, int components,
           const Stream *stream = nullptr)
  {
    stream != nullptr ? prefer_gpu() : follow({input, output});
    const auto start = Clock::now();
    const std::size_t known = report.warnings.size();
    const bool queued = stream != nullptr && backend->kind() == ExecutorKind::Cuda && !options.communicator;
    call(
        purpose(direction == Direction::SourceToTarget ? Call::Map : Call::MapTransposed, components),
        [&] {
          mapper->map(direction, input, output, components, queued);
          report.map_seconds = seconds_since(start);
          log_warnings(known);
        },
        stream);
  }

  std::vector<double> map(Direction direction, std::span<const double> input, int components)
  {
    const bool forward = direction == Direction::SourceToTarget;
    std::vector<double> output;
    before_together(options.communicator.get(), [&] {
      (forward ? mapper->source() : mapper->target()).check_field(input.size(), components);
      output.resize((forward ? mapper->target() : mapper->source()).vertices() * components);
    });
    map(direction, input, output, components);
    return output;
  }

  MeshCopy copy(const Side &side)
  {
    if (!options.keep_meshes) {
      fail(ErrorCode::InvalidOption, "The mapping has not kept its meshes. Set Options::keep_meshes.");
    }
    MeshCopy mesh;
    call(purpose(Call::Other), [&] { mesh = side.copy(); });
    return mesh;
  }

  /// Maps once with the points in place of the mesh that holds the sites.
  void map_points(Constraint needed, std::span<const double> input, std::span<const double> points,
                  std::span<double> output, int components)
  {
    follow({input, points, output});
    const bool conservative = needed == Constraint::Conservative;
    const auto start = Clock::now();
    call(purpose(Call::MapPoints, components), [&] {
      if (options.constraint != needed) {
        fail(ErrorCode::InvalidInput, "{} takes a {} mapping, and this one is {}. Create one with that constraint.",
             conservative ? "deposit" : "evaluate", to_string(needed), to_string(options.constraint));
      }
      mapper->settle();
      Report own;
      Mapper(*mapper, own, points).map(Direction::SourceToTarget, input, output, components);
      // Each call has other points, so its warnings replace those of the call before.
      std::erase_if(report.warnings, [&](const std::string &text) { return std::ranges::count(point_warnings, text); });
      const std::size_t known = report.warnings.size();
      for (std::string &warning : own.warnings) {
        warn(report, std::move(warning));
      }
      point_warnings.assign(report.warnings.begin() + static_cast<Index>(known), report.warnings.end());
      report.iterations = own.iterations;
      report.residual = own.residual;
      report.map_seconds = seconds_since(start);
      log_warnings(known);
    });
  }
};

Mapping::Mapping(const Mesh &source, const Mesh &target, const Options &options)
{
  as_guest([&] {
    implementation_ = std::make_unique<Implementation>();
    implementation_->start(source, target, options);
  });
}

Mapping::Mapping(Mapping &&other) noexcept = default;
Mapping &Mapping::operator=(Mapping &&other) noexcept = default;
Mapping::~Mapping() = default;

Mapping::Implementation &Mapping::implementation() const
{
  if (!implementation_) {
    throw Error(ErrorCode::InvalidInput, "This mapping has been moved from. Use the one that it was moved to.");
  }
  return *implementation_;
}

void Mapping::map(std::span<const double> source, std::span<double> target, int components)
{
  implementation().map(Direction::SourceToTarget, source, target, components);
}

void Mapping::map_transposed(std::span<const double> target, std::span<double> source, int components)
{
  implementation().map(Direction::TargetToSource, target, source, components);
}

std::vector<double> Mapping::map(std::span<const double> source, int components)
{
  return implementation().map(Direction::SourceToTarget, source, components);
}

std::vector<double> Mapping::map_transposed(std::span<const double> target, int components)
{
  return implementation().map(Direction::TargetToSource, target, components);
}

void Mapping::map(std::span<const double> source, std::span<double> target, int components, Stream stream)
{
  implementation().map(Direction::SourceToTarget, source, target, components, &stream);
}

void Mapping::map_transposed(std::span<const double> target, std::span<double> source, int components, Stream stream)
{
  implementation().map(Direction::TargetToSource, target, source, components, &stream);
}

void Mapping::wait()
{
  Implementation &self = implementation();
  const std::size_t known = self.report.warnings.size();
  self.call(purpose(Call::Other), [&] {
    self.mapper->settle();
    self.log_warnings(known);
  });
}

void Mapping::reserve(int components, bool transposed_too)
{
  Implementation &self = implementation();
  self.call(purpose(transposed_too ? Call::ReserveBoth : Call::Reserve, components), [&] {
    for (int direction = 0; direction < (transposed_too ? 2 : 1); ++direction) {
      self.mapper->rehearse(static_cast<Direction>(direction), components);
      self.reserved[direction] = max(self.reserved[direction], components);
    }
  });
}

void Mapping::update(const Mesh &source, const Mesh &target)
{
  implementation().update(&source, &target);
}

void Mapping::update_source(const Mesh &source)
{
  implementation().update(&source, nullptr);
}

void Mapping::update_target(const Mesh &target)
{
  implementation().update(nullptr, &target);
}

void Mapping::evaluate(std::span<const double> source, std::span<const double> points, std::span<double> values,
                       int components)
{
  implementation().map_points(Constraint::Consistent, source, points, values, components);
}

void Mapping::deposit(std::span<const double> loads, std::span<const double> points, std::span<double> target,
                      int components)
{
  implementation().map_points(Constraint::Conservative, loads, points, target, components);
}

void Mapping::cross_validate(std::span<const double> source, std::span<double> errors, int components)
{
  Implementation &self = implementation();
  self.follow({source, errors});
  self.call(purpose(Call::Other), [&] { self.mapper->cross_validate(source, errors, components); });
}

std::vector<double> Mapping::cross_validate(std::span<const double> source, int components)
{
  std::vector<double> errors;
  before_together(communicator(), [&] { errors.resize(source.size()); });
  cross_validate(source, errors, components);
  return errors;
}

SparseMatrix Mapping::matrix()
{
  Implementation &self = implementation();
  SparseMatrix result;
  self.call(purpose(Call::Other), [&] {
    const std::size_t known = self.report.warnings.size();
    result = self.mapper->matrix(MatrixPart::Sparse);
    self.log_warnings(known);
  });
  return result;
}

MatrixFactors Mapping::matrix_factors()
{
  Implementation &self = implementation();
  MatrixFactors result;
  self.call(purpose(Call::Other), [&] {
    result = {self.mapper->matrix(MatrixPart::Left), self.mapper->matrix(MatrixPart::Right)};
  });
  return result;
}

MeshCopy Mapping::source() const
{
  return implementation().copy(implementation().mapper->source());
}

MeshCopy Mapping::target() const
{
  return implementation().copy(implementation().mapper->target());
}

const Report &Mapping::report() const
{
  return implementation().report;
}

Communicator *Mapping::communicator() const
{
  return implementation().options.communicator.get();
}

void Mapping::prefer_gpu()
{
  implementation().prefer_gpu();
}

int Mapping::gpu_device_id() const
{
  return implementation().backend->device();
}

} // namespace rbfmap
