#include "mapping/mapper.hpp"

#include "base/text.hpp"
#include "mapping/export.hpp"
#include "mapping/input_mesh.hpp"

#include <limits>

namespace rbfmap
{
namespace
{

constexpr double largest_value = std::numeric_limits<double>::max();
/// Squared distances, and the squares of their round-off, do not underflow.
constexpr double smallest_extent = 1e-100;
/// An integral below this part of the integral of the magnitude is mostly interpolation error.
constexpr double nearly_zero = 1e-3;

void check_dimensions(const Mesh &source, const Mesh &target, const Options &options)
{
  if (source.dimensions != target.dimensions) {
    fail(ErrorCode::InvalidInput, "The source mesh is {}D and the target mesh {}D. Give both the same dimensions.",
         source.dimensions, target.dimensions);
  }
  if (options.dimensions && *options.dimensions != source.dimensions) {
    fail(ErrorCode::InvalidInput, "The option dimensions is {}, but the meshes are {}D. Correct or remove the option.",
         *options.dimensions, source.dimensions);
  }
  if (source.dimensions == 2 && options.dead_axes[0] && options.dead_axes[1]) {
    fail(ErrorCode::InvalidOption, "x-dead and y-dead leave a 2D mesh no axis. Keep at least one alive.");
  }
}

std::unique_ptr<Operator> make_operator(Method method, Problem &problem)
{
  switch (method) {
  case Method::NearestNeighbor:
    return make_nearest_neighbor(problem);
  case Method::GlobalDirect:
    return make_global_direct(problem);
  case Method::GlobalIterative:
    return make_global_iterative(problem);
  case Method::Local:
    return make_local_stencils(problem);
  default:
    return make_partition_of_unity(problem);
  }
}

} // namespace

Mapper::Mapper(Backend &backend, const Mesh &source, const Mesh &target, const Options &options, Report &report)
    : backend_(backend), report_(report), constraint_(options.constraint)
{
  InputMesh from(backend, source, "source");
  InputMesh to(backend, target, "target");
  check_dimensions(source, target, options);
  source_ = {from.label(), from.size(), is_scaled() ? from.integration_weights(constraint_) : Buffer<double>{}, {}};
  target_ = {to.label(), to.size(), is_scaled() ? to.integration_weights(constraint_) : Buffer<double>{}, {}};
  report.method = options.method == Method::Auto ? Method::PumDirect : options.method;
  report.constraint = constraint_;
  report.executor = backend.kind();
  report.source_vertices = from.size();
  report.target_vertices = to.size();

  // A conservative mapping is the transpose of the consistent one in the other direction.
  const bool conservative = constraint_ == Constraint::Conservative;
  const InputMesh &centres = conservative ? to : from;
  const InputMesh &sites = conservative ? from : to;
  if (sites.size() == 0) {
    return;
  }
  if (centres.size() == 0) {
    fail(ErrorCode::InvalidInput, "The {} is empty, so the {} vertices of the {} have {}. Give it a vertex.",
         centres.label(), sites.size(), sites.label(),
         conservative ? "nowhere to put their loads" : "no values to take");
  }
  if (conservative && options.polynomial == Polynomial::Off) {
    warn(
        report_,
        "A conservative mapping with \"polynomial: off\" does not conserve the sum. Set polynomial to separate or on.");
  }

  centres_.emplace(backend, centres.coordinates(), centres.size(), source.dimensions, options.dead_axes);
  if (const double extent = centres_->extent(); extent > 0 && extent < smallest_extent) {
    fail(ErrorCode::InvalidInput, "The {} is {:g} wide, and the limit is {:g}. Give its coordinates in a smaller unit.",
         centres.label(), extent, smallest_extent);
  }
  report.merged_vertices = centres_->merged();
  Problem problem{backend,
                  options,
                  *centres_,
                  backend.fields().load_points(sites.coordinates(), sites.size(), source.dimensions, options.dead_axes),
                  centres.label(),
                  sites.label(),
                  report};
  from.release_coordinates();
  to.release_coordinates();
  operator_ = make_operator(report.method, problem);
  backend.synchronize();
}

bool Mapper::is_scaled() const
{
  return constraint_ == Constraint::ScaledConsistentSurface || constraint_ == Constraint::ScaledConsistentVolume;
}

void Mapper::check_size(const Side &side, std::size_t size, int components) const
{
  if (components < 1) {
    fail(ErrorCode::InvalidInput, "A field cannot have {} components. Give 1 for a scalar.", components);
  }
  if (size != static_cast<std::size_t>(side.size * components)) {
    fail(ErrorCode::InvalidInput, "The field on the {} has {} values, but {} vertices with {} component(s) take {}.",
         side.label, size, side.size, components, side.size * components);
  }
}

std::size_t Mapper::output_size(Direction direction, std::size_t input_size, int components) const
{
  const bool forward = direction == Direction::SourceToTarget;
  check_size(forward ? source_ : target_, input_size, components);
  return (forward ? target_ : source_).size * components;
}

void Mapper::map(Direction direction, std::span<const double> input, std::span<double> output, int components)
{
  const bool forward = direction == Direction::SourceToTarget;
  Side &from = forward ? source_ : target_;
  Side &to = forward ? target_ : source_;
  check_size(from, input.size(), components);
  check_size(to, output.size(), components);
  if (!forward && is_scaled()) {
    fail(ErrorCode::InvalidInput,
         "{} is not linear, so it has no transpose. Use a consistent mapping for map_transposed.",
         to_string(constraint_));
  }
  if (output.empty()) {
    return;
  }

  FieldKernels &fields = backend_.fields();
  const double *values = input.data();
  if (!input.empty() && !backend_.can_access(values)) {
    values = from.staging.reserve(backend_, std::ssize(input));
    backend_.upload(from.staging.data(), input.data(), input.size_bytes());
  }
  if (const auto bad = fields.find_beyond(values, std::ssize(input), largest_value)) {
    fail(ErrorCode::InvalidInput,
         "The value at vertex {} (component {}) of the {} is not finite. Nothing was mapped; "
         "check what computed the field.",
         *bad / components, *bad % components, from.label);
  }
  std::vector<Integral> integrals;
  for (int component = 0; is_scaled() && component < components; ++component) {
    integrals.push_back(fields.integrate(from.weights, values, components, component));
  }

  const bool direct = backend_.can_access(output.data());
  double *result = direct ? output.data() : to.staging.reserve(backend_, std::ssize(output));
  if (operator_) {
    apply(forward != (constraint_ == Constraint::Conservative), values, result, components);
  } else {
    backend_.zero(result, output.size_bytes());
  }
  rescale(result, integrals);
  if (const auto bad = fields.find_beyond(result, std::ssize(output), largest_value)) {
    fail(ErrorCode::InvalidInput, "The result overflows at vertex {} of the {}. Scale the field or the meshes down.",
         *bad / components, to.label);
  }
  if (!direct) {
    backend_.download(output.data(), result, output.size_bytes());
  }
}

void Mapper::apply(bool from_centres, const double *input, double *output, int components)
{
  // All of the input is read before any output is written, so the two may overlap.
  double *at_centres = at_centres_.reserve(backend_, centres_->size() * components);
  if (from_centres) {
    centres_->collect(input, at_centres, components);
    operator_->apply(at_centres, output, components);
  } else {
    operator_->apply_transposed(input, at_centres, components);
    centres_->distribute(at_centres, output, components);
  }
}

void Mapper::rescale(double *output, const std::vector<Integral> &wanted)
{
  const auto components = static_cast<int>(wanted.size());
  for (int component = 0; component < components; ++component) {
    const Integral have = backend_.fields().integrate(target_.weights, output, components, component);
    const Integral want = wanted[component];
    if (std::abs(have.value) < nearly_zero * have.magnitude || std::abs(want.value) < nearly_zero * want.magnitude ||
        (have.value == 0 && want.value != 0)) {
      warn(report_,
           fmt::format("The integral of component {} is nearly 0, so {} may scale it by an arbitrary factor. Map such "
                       "a field consistently.",
                       component, to_string(constraint_)));
    }
    if (have.value != 0) {
      backend_.fields().scale(want.value / have.value, output, target_.size, components, component);
    }
  }
}

SparseMatrix Mapper::matrix()
{
  if (report_.method == Method::GlobalDirect || report_.method == Method::GlobalIterative) {
    fail(ErrorCode::InvalidOption,
         "The matrix of {} is dense and is never formed. Choose rbf-local, rbf-pum-direct or "
         "nearest-neighbor to export one.",
         to_string(report_.method));
  }
  if (is_scaled()) {
    fail(ErrorCode::InvalidOption, "{} is not linear, so it has no matrix. Export the consistent mapping.",
         to_string(constraint_));
  }
  SparseMatrix result{target_.size, source_.size, std::vector<std::int64_t>(target_.size + 1)};
  if (operator_) {
    export_entries(*operator_, *centres_, constraint_ == Constraint::Conservative, result);
  }
  return result;
}

} // namespace rbfmap
