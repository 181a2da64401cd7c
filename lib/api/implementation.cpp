#include "api/implementation.hpp"

#include "api/executors.hpp"
#include "executors/cpu/host_memory.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

double seconds_since(Clock::time_point start)
{
  return std::chrono::duration<double>(Clock::now() - start).count();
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
  return {
      {mesh.coordinates.begin(), mesh.coordinates.end()}, mesh.dimensions, mesh.name.empty() ? former_name : mesh.name};
}

} // namespace

void Mapping::Implementation::start(const Mesh &source, const Mesh &target, const Options &chosen)
{
  const auto start = Clock::now();
  const auto choose_backend = [&] {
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
  };
  together(chosen.communicator.get(), purpose(Call::SetUp), choose_backend);
  if (options.communicator) {
    options.communicator = options.communicator->duplicate();
  }
  call(purpose(Call::SetUp), [&] { set_up(&source, &target, start); });
}

Mapping::Implementation::~Implementation()
{
  if (backend && backend->is_lost()) { // its memory is gone, and the addresses may be the host's by now
    std::ignore = transfer.release();
    std::ignore = backend.release();
  }
  release(backend.get(), transfer);
}

void Mapping::Implementation::release(Backend *backend, std::unique_ptr<Transfer> &transfer)
{
  if (backend != nullptr) {
    const BackendScope entered(*backend);
    transfer.reset();
    backend->release_spare();
  }
}

void Mapping::Implementation::prefer_gpu()
{
  if (!small) {
    return;
  }
  std::unique_ptr<Backend> other;
  as_guest([&] { other = make_backend(options); });
  if (other->device() >= 0) {
    std::unique_ptr<Transfer> old = std::move(transfer);
    std::swap(backend, other);
    try {
      call(purpose(Call::SetUp), [&] {
        const std::array meshes{(*small)[0].view(), (*small)[1].view()};
        set_up(&meshes[0], &meshes[1], Clock::now());
      });
    } catch (...) {
      backend = std::move(other);
      transfer = std::move(old);
      throw;
    }
    release(other.get(), old);
  }
  small.reset();
}

void Mapping::Implementation::follow(std::initializer_list<std::span<const double>> arrays)
{
  if (small && std::ranges::any_of(arrays, [](auto array) {
        return !array.empty() && memory_kind(array.data()) != MemoryKind::Host;
      })) {
    prefer_gpu();
  }
}

void Mapping::Implementation::log(LogLevel level, std::string_view message) const
{
  if (options.log) {
    options.log({level, message, 1});
  }
}

void Mapping::Implementation::log_warnings(std::size_t first) const
{
  for (std::size_t i = first; i < report.warnings.size(); ++i) {
    log(LogLevel::Warning, report.warnings[i]);
  }
}

void Mapping::Implementation::warm_up(Transfer &own) const
{
  for (const Direction direction : {Direction::SourceToTarget, Direction::TargetToSource}) {
    if (const int components = reserved[static_cast<int>(direction)]; components > 0) {
      own.warm_up(direction, components);
    }
  }
}

void Mapping::Implementation::set_up(const Mesh *source, const Mesh *target, Clock::time_point start)
{
  auto next = std::make_unique<Transfer>(*backend, options, source, target, transfer.get());
  Report &found = next->findings;
  warm_up(*next);
  if (options.communicator) {
    share_findings(*options.communicator, found);
  }
  found.setup_seconds = seconds_since(start);
  for (const std::string &warning : found.warnings) {
    log(LogLevel::Warning, warning);
  }
  log(LogLevel::Info,
      fmt::format("Set up {} from {} to {} vertices on {} in {:.3g} s.", to_string(found.method), found.source_vertices,
                  found.target_vertices, to_string(found.executor), found.setup_seconds));
  if (options.communicator) {
    options.communicator->agree(); // all ranks change over, or none
  }
  transfer = std::move(next);
  transfer->publish(report);
  point_warnings.clear();
}

void Mapping::Implementation::update(const Mesh *source, const Mesh *target)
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
    transfer->check_faults();
    const Recycling recycling(*backend);
    Transfer::Meshes meshes{source, target};
    Transfer::Coordinates loaded;
    if (const bool had_moved = transfer->has_moved(); transfer->follow(meshes, loaded)) {
      had_moved ? void() : warm_up(*transfer);
      report.kept_clusters = report.method == Method::PumDirect ? report.clusters : std::nullopt;
      report.setup_seconds = seconds_since(start);
      return log(LogLevel::Info, "Both meshes have moved as one rigid body, so the weights are kept.");
    }
    std::array<Mesh, 2> own;
    for (const int k : {0, 1}) {
      const Buffer<double> &coordinates = (meshes[k] != nullptr ? loaded : transfer->moved_coordinates())[k];
      if (!coordinates.empty()) {
        own[k] = meshes[k] != nullptr ? *meshes[k] : Mesh{{}, transfer->source().dimensions()};
        own[k].coordinates = {coordinates.data(), static_cast<std::size_t>(coordinates.size())};
        meshes[k] = &own[k];
      }
    }
    try {
      set_up(meshes[0], meshes[1], start);
    } catch (...) {
      transfer->restore();
      throw;
    }
  });
  small = std::move(next);
}

void Mapping::Implementation::map(Direction direction, std::span<const double> input, std::span<double> output,
                                  int components, const Stream *stream)
{
  stream != nullptr ? prefer_gpu() : follow({input, output});
  const auto start = Clock::now();
  const std::size_t known = report.warnings.size();
  const bool queued = stream != nullptr && backend->traits().is_asynchronous && !options.communicator;
  call(
      purpose(direction != Direction::TargetToSource ? Call::Map : Call::MapTransposed, components),
      [&] {
        transfer->map(direction, input, output, components, queued);
        report.map_seconds = seconds_since(start);
        log_warnings(known);
      },
      stream);
}

std::vector<double> Mapping::Implementation::map(Direction direction, std::span<const double> input, int components)
{
  const bool forward = direction == Direction::SourceToTarget;
  std::vector<double> output;
  before_together(options.communicator.get(), [&] {
    (forward ? transfer->source() : transfer->target()).check_field(input.size(), components);
    output.resize((forward ? transfer->target() : transfer->source()).items() *
                  transfer->result_components(direction, components));
  });
  map(direction, input, output, components);
  return output;
}

MeshCopy Mapping::Implementation::copy(const Geometry &mesh)
{
  if (!options.keep_meshes) {
    fail(ErrorCode::InvalidOption, "The mapping has not kept its meshes. Set Options::keep_meshes.");
  }
  MeshCopy result;
  call(purpose(Call::Other), [&] {
    result = mesh.copy();
    if (const Buffer<double> &moved = transfer->moved_coordinates()[&mesh == &transfer->source() ? 0 : 1];
        !moved.empty()) {
      result.coordinates = moved.read();
    }
  });
  return result;
}

void Mapping::Implementation::map_points(Constraint needed, std::span<const double> input,
                                         std::span<const double> points, std::span<double> output, int components)
{
  follow({input, points, output});
  const bool conservative = needed == Constraint::Conservative;
  const auto start = Clock::now();
  call(purpose(Call::MapPoints, components), [&] {
    if (options.constraint != needed) {
      fail(ErrorCode::InvalidInput, "{} takes a {} mapping, and this one is {}. Create one with that constraint.",
           conservative ? "deposit" : "evaluate", to_string(needed), to_string(options.constraint));
    }
    transfer->check_faults();
    Transfer once(*transfer, points);
    once.map(Direction::SourceToTarget, input, output, components);
    Report &own = once.findings;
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

} // namespace rbfmap
