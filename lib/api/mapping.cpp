#include "api/implementation.hpp"

#include "ranks/ranks.hpp"

namespace rbfmap
{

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

void Mapping::map_unlimited(std::span<const double> source, std::span<double> target, int components)
{
  implementation().map(Direction::Unlimited, source, target, components);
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

int Mapping::result_components(int components, bool transposed) const
{
  return implementation().transfer->result_components(
      transposed ? Direction::TargetToSource : Direction::SourceToTarget, components);
}

void Mapping::wait()
{
  Implementation &self = implementation();
  const std::size_t known = self.report.warnings.size();
  self.call(purpose(Call::Other), [&] {
    self.transfer->check_faults();
    self.log_warnings(known);
  });
}

void Mapping::reserve(int components, bool transposed_too)
{
  Implementation &self = implementation();
  self.call(purpose(transposed_too ? Call::ReserveBoth : Call::Reserve, components), [&] {
    for (int direction = 0; direction < (transposed_too ? 2 : 1); ++direction) {
      self.transfer->warm_up(static_cast<Direction>(direction), components);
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

void Mapping::gradient(std::span<const double> source, std::span<double> slopes, int components)
{
  Implementation &self = implementation();
  self.follow({source, slopes});
  self.call(purpose(Call::Gradient, components), [&] { self.transfer->gradient(source, slopes, components); });
}

std::vector<double> Mapping::gradient(std::span<const double> source, int components)
{
  const Transfer &transfer = *implementation().transfer;
  std::vector<double> slopes;
  before_together(communicator(), [&] {
    transfer.source().check_field(source.size(), components);
    slopes.resize(transfer.target().items() * transfer.result_components(Direction::SourceToTarget, components) *
                  transfer.source().dimensions());
  });
  gradient(source, slopes, components);
  return slopes;
}

void Mapping::cross_validate(std::span<const double> source, std::span<double> errors, int components)
{
  Implementation &self = implementation();
  self.follow({source, errors});
  self.call(purpose(Call::Other), [&] { self.transfer->cross_validate(source, errors, components); });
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
    result = self.transfer->matrix();
    self.log_warnings(known);
  });
  return result;
}

MatrixFactors Mapping::matrix_factors()
{
  Implementation &self = implementation();
  MatrixFactors result;
  self.call(purpose(Call::Other), [&] { result = self.transfer->matrix_factors(); });
  return result;
}

MeshCopy Mapping::source() const
{
  return implementation().copy(implementation().transfer->source());
}

MeshCopy Mapping::target() const
{
  return implementation().copy(implementation().transfer->target());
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
