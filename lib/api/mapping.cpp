#include "api/executors.hpp"
#include "mapping/mapper.hpp"

#include <rbfmap/mapping.hpp>

#include <chrono>

namespace rbfmap
{

struct Mapping::Implementation {
  std::unique_ptr<Backend> backend;
  Report report;
  std::optional<Mapper> mapper;

  Implementation(const Mesh &source, const Mesh &target, const Options &options)
  {
    options.validate();
    report.setup_seconds = timed([&] {
      backend = make_backend(options);
      const Visit visit(*backend);
      mapper.emplace(*backend, source, target, options, report);
    });
  }

  ~Implementation()
  {
    const Visit visit(*backend);
    mapper.reset();
  }

  void map(Direction direction, std::span<const double> input, std::span<double> output, int components)
  {
    report.map_seconds = timed([&] {
      const Visit visit(*backend);
      mapper->map(direction, input, output, components);
    });
  }

  std::vector<double> map(Direction direction, std::span<const double> input, int components)
  {
    std::vector<double> output(mapper->output_size(direction, input.size(), components));
    map(direction, input, output, components);
    return output;
  }

  /// Returns the seconds that the work took, and brings the memory figures up to date.
  template <class Work>
  double timed(const Work &work)
  {
    const auto start = std::chrono::steady_clock::now();
    try {
      work();
    } catch (const std::bad_alloc &) {
      throw Error(ErrorCode::OutOfMemory, "The host is out of memory. Free some, or map smaller meshes.");
    }
    report.memory_bytes = static_cast<std::int64_t>(backend->held_memory());
    report.peak_memory_bytes = static_cast<std::int64_t>(backend->peak_memory());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
};

Mapping::Mapping(const Mesh &source, const Mesh &target, const Options &options)
    : implementation_(std::make_unique<Implementation>(source, target, options))
{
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

SparseMatrix Mapping::matrix()
{
  Implementation &self = implementation();
  SparseMatrix result;
  self.timed([&] {
    const Visit visit(*self.backend);
    result = self.mapper->matrix();
  });
  return result;
}

const Report &Mapping::report() const
{
  return implementation().report;
}

} // namespace rbfmap
