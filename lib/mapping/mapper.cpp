#include "mapping/mapper.hpp"

#include "base/text.hpp"
#include "mapping/export.hpp"

namespace rbfmap
{
namespace
{

/// Squared distances, and the squares of their round-off, do not underflow.
constexpr double smallest_extent = 1e-100;

/// The places in `faults_`: the input on each side, the result on each, then the integrals.
constexpr int integral_fault = 4;
constexpr int fault_count = 5;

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

Mapper::Mapper(Backend &backend, const Options &options, Report &report, const Mesh *source, const Mesh *target,
               const Mapper *before)
    : backend_(backend), options_(options), report_(report), faults_(Buffer<Fault>::zeros(backend, fault_count))
{
  const auto side = [&](const Mesh *mesh, const char *role, std::shared_ptr<Side> Mapper::*member) {
    const std::shared_ptr<Side> earlier = before != nullptr ? before->*member : nullptr;
    return mesh != nullptr ? std::make_shared<Side>(backend, *mesh, role, earlier.get()) : earlier;
  };
  source_ = side(source, "source mesh", &Mapper::source_);
  target_ = side(target, "target mesh", &Mapper::target_);
  set_up(source, target, before);
}

Mapper::Mapper(const Mapper &other, Report &report, std::span<const double> points)
    : backend_(other.backend_), options_(other.options_), report_(report), source_(other.source_),
      target_(other.target_), faults_(Buffer<Fault>::zeros(backend_, fault_count))
{
  const Mesh mesh{points, source_->dimensions()};
  (is_conservative() ? source_ : target_) = std::make_shared<Side>(backend_, mesh, "set of points");
  set_up(is_conservative() ? &mesh : nullptr, is_conservative() ? nullptr : &mesh, &other);
}

void Mapper::check_dimensions() const
{
  const int dimensions = source_->dimensions();
  if (dimensions != target_->dimensions()) {
    fail(ErrorCode::InvalidInput, "The source mesh is {}D and the target mesh {}D. Give both the same dimensions.",
         dimensions, target_->dimensions());
  }
  if (options_.dimensions && *options_.dimensions != dimensions) {
    fail(ErrorCode::InvalidInput, "The option dimensions is {}, but the meshes are {}D. Correct or remove the option.",
         *options_.dimensions, dimensions);
  }
  if (dimensions == 2 && options_.dead_axes[0] && options_.dead_axes[1]) {
    fail(ErrorCode::InvalidOption, "x-dead and y-dead leave a 2D mesh no axis. Keep at least one alive.");
  }
}

void Mapper::set_up(const Mesh *source, const Mesh *target, const Mapper *before)
{
  check_dimensions();
  report_.method = options_.method == Method::Auto ? Method::PumDirect : options_.method;
  report_.constraint = options_.constraint;
  report_.executor = backend_.kind();
  report_.source_vertices = source_->size();
  report_.target_vertices = target_->size();

  // A conservative mapping is the transpose of the consistent one in the other direction.
  const Mesh *centres = is_conservative() ? target : source;
  const Mesh *sites = is_conservative() ? source : target;
  Side &centre_side = is_conservative() ? *target_ : *source_;
  Side &site_side = is_conservative() ? *source_ : *target_;
  const int dimensions = centre_side.dimensions();
  progress(options_, 0, "Sorting the vertices");
  support_ = centres != nullptr ? std::make_shared<Support>() : before->support_;
  if (centres != nullptr) {
    const double *coordinates = centre_side.read_coordinates(*centres, options_.constraint);
    if (centre_side.size() > 0) {
      support_->centres.emplace(backend_, coordinates, centre_side.size(), dimensions, options_.dead_axes);
    }
    centre_side.release();
  }
  report_.merged_vertices = support_->centres ? support_->centres->merged() : 0;
  PointBuffer points;
  if (sites != nullptr) {
    points = backend_.fields().load_points(site_side.read_coordinates(*sites, options_.constraint), site_side.size(),
                                           dimensions, options_.dead_axes);
    site_side.release();
  } else if (before->operator_) {
    points = before->operator_->copy_sites();
  }
  if (site_side.size() == 0) {
    return backend_.synchronize();
  }

  if (!support_->centres) {
    fail(ErrorCode::InvalidInput, "The {} is empty, so the {} vertices of the {} have {}. Give it a vertex.",
         centre_side.label(), site_side.size(), site_side.label(),
         is_conservative() ? "nowhere to put their loads" : "no values to take");
  }
  if (const double extent = support_->centres->extent(); extent > 0 && extent < smallest_extent) {
    fail(ErrorCode::InvalidInput, "The {} is {:g} wide, and the limit is {:g}. Give its coordinates in a smaller unit.",
         centre_side.label(), extent, smallest_extent);
  }
  if (is_conservative() && options_.polynomial == Polynomial::Off) {
    warn(report_, "A conservative mapping with \"polynomial: off\" does not conserve the sum. Set polynomial to "
                  "separate or on.");
  }
  Problem problem{backend_,  options_, *support_->centres, std::move(points), centre_side,
                  site_side, report_,  support_->derived};
  operator_ = make_operator(report_.method, problem);
  backend_.synchronize();
}

Alarm Mapper::alarm(const Side &side, bool is_result) const
{
  return {faults_.data() + (is_result ? 2 : 0) + (&side == source_.get() ? 0 : 1), backend_.bell()};
}

template <class Work>
void Mapper::transfer(Side &from, std::span<const double> input, Side &to, std::span<double> output, int components,
                      bool queued, const Work &work)
{
  from.check_field(input.size(), components);
  to.check_field(output.size(), components);
  if (*backend_.bell() != 0) {
    settle();
  }
  if (to.size() == 0) {
    return;
  }
  const bool accessible = backend_.can_access(output.data());
  if (queued && !(accessible && (input.empty() || backend_.can_access(input.data())))) {
    fail(ErrorCode::InvalidInput,
         "A map on a stream takes arrays in the memory of GPU {}. Copy the field there, or "
         "map without a stream.",
         backend_.device());
  }

  // On a GPU, the host waits only once, at the end. Until then the result stays out of the caller's array, so that bad
  // input leaves that as it was.
  FieldKernels &fields = backend_.fields();
  const double *values = from.load(input.data(), components);
  const Alarm bad_input = alarm(from, false);
  fields.inspect(values, from.size(), components, bad_input);
  const bool checked = backend_.kind() == ExecutorKind::Cpu || report_.method == Method::GlobalIterative;
  if (checked) {
    settle();
  }
  const bool in_place = accessible && to.subset() == nullptr && (checked || queued);
  double *result = in_place ? output.data() : to.staging(components);
  work(values, result);
  if (in_place || !accessible) {
    fields.inspect(result, to.size(), components, alarm(to, true));
  } else {
    fields.deliver(result, to.size(), components, to.subset(), output.data(), queued ? nullptr : bad_input.fault,
                   alarm(to, true));
  }
  if (!queued) {
    settle();
  }
  if (!accessible) {
    to.download(result, output.data(), components);
  }
}

void Mapper::map(Direction direction, std::span<const double> input, std::span<double> output, int components,
                 bool queued)
{
  const bool forward = direction == Direction::SourceToTarget;
  if (!forward && is_scaled(options_.constraint)) {
    fail(ErrorCode::InvalidInput,
         "{} is not linear, so it has no transpose. Use a consistent mapping for map_transposed.",
         to_string(options_.constraint));
  }
  transfer(forward ? *source_ : *target_, input, forward ? *target_ : *source_, output, components, queued,
           [&](const double *values, double *result) { run(direction, values, result, components); });
}

void Mapper::cross_validate(std::span<const double> input, std::span<double> errors, int components)
{
  if (!support_->centres || support_->centres->size() < 2) {
    fail(ErrorCode::InvalidInput, "Cross-validation takes two distinct vertices. Add some to the {}.",
         (is_conservative() ? target_ : source_)->label());
  }
  if (!report_.can_cross_validate()) {
    fail(ErrorCode::InvalidOption,
         "Cross-validation takes a consistent mapping with rbf-pum-direct or rbf-global-direct, and this one is {} "
         "with {}.",
         to_string(report_.constraint), to_string(report_.method));
  }
  const Centres &centres = *support_->centres;
  transfer(*source_, input, *source_, errors, components, false, [&](const double *values, double *result) {
    Report own{.method = report_.method};
    std::shared_ptr<Derived> derived = support_->derived;
    Problem problem{backend_, options_, centres, copy_points(backend_, centres.points()),
                    *source_, *source_, own,     derived};
    const auto method =
        is_global(own.method) ? cross_validate_global_direct(problem) : cross_validate_partition_of_unity(problem);
    const Buffer<double> found(backend_, centres.size() * components);
    centres.collect(values, at_centres_.reserve(backend_, found.size()), components);
    method->find_errors(at_centres_.data(), found.data(), components);
    centres.spread(found.data(), result, components);
  });
}

void Mapper::run(Direction direction, const double *input, double *output, int components)
{
  // All of the input is read before any output is written, so the two may overlap.
  FieldKernels &fields = backend_.fields();
  const bool forward = direction == Direction::SourceToTarget;
  const Index size = (forward ? target_ : source_)->size();
  if (!operator_ || !support_->centres) {
    return backend_.zero(output, size * components * sizeof(double));
  }
  const bool scaled = is_scaled(options_.constraint);
  Integral *wanted = integrals_.reserve(backend_, scaled ? 2 * components : 0);
  if (scaled) {
    fields.integrate(source_->weights(), input, components, wanted, partial_integrals_);
  }
  const Centres &centres = *support_->centres;
  double *at_centres = at_centres_.reserve(backend_, centres.size() * components);
  if (forward != is_conservative()) {
    centres.collect(input, at_centres, components);
    operator_->apply(at_centres, output, components);
  } else {
    operator_->apply_transposed(input, at_centres, components);
    centres.distribute(at_centres, output, components);
  }
  if (scaled) {
    fields.integrate(target_->weights(), output, components, wanted + components, partial_integrals_);
    fields.rescale(wanted, wanted + components, output, size, components,
                   {faults_.data() + integral_fault, backend_.bell()});
  }
}

void Mapper::settle()
{
  backend_.synchronize();
  if (*backend_.bell() == 0) {
    return;
  }
  const std::vector<Fault> faults = faults_.read();
  *backend_.bell() = 0;
  backend_.zero(faults_.data(), fault_count * sizeof(Fault));
  backend_.synchronize();
  for (const bool is_result : {false, true}) {
    for (const Side *side : {source_.get(), target_.get()}) {
      const Fault fault = faults[alarm(*side, is_result).fault - faults_.data()];
      if (fault != 0 && is_result) {
        fail(ErrorCode::InvalidInput,
             "The result overflows at vertex {} of the {}. Scale the field or the meshes down.",
             side->vertex(item_of(fault)), side->label());
      }
      if (fault != 0) {
        fail(ErrorCode::InvalidInput,
             "The value at vertex {} (component {}) of the {} is not finite. Nothing was mapped; "
             "check what computed the field.",
             side->vertex(item_of(fault)), component_of(fault), side->label());
      }
    }
  }
  if (const Fault fault = faults[integral_fault]; fault != 0) {
    warn(report_, fmt::format("The integral of component {} is nearly 0, so {} may scale it by an arbitrary factor. "
                              "Map such a field consistently.",
                              component_of(fault), to_string(options_.constraint)));
  }
}

void Mapper::rehearse(Direction direction, int components)
{
  const bool forward = direction == Direction::SourceToTarget;
  Side &from = forward ? *source_ : *target_;
  Side &to = forward ? *target_ : *source_;
  from.check_field(from.vertices() * components, components);
  if (to.size() > 0 && (forward || !is_scaled(options_.constraint))) {
    double *zeros = from.staging(components);
    double *result = to.staging(components);
    backend_.zero(zeros, from.size() * components * sizeof(double));
    backend_.fields().inspect(zeros, from.size(), components, alarm(from, false));
    run(direction, zeros, result, components);
    backend_.fields().deliver(result, to.size(), components, nullptr, result, nullptr, alarm(to, true));
    settle();
  }
}

SparseMatrix Mapper::matrix()
{
  if (is_global(report_.method)) {
    fail(ErrorCode::InvalidOption,
         "The matrix of {} is dense and is never formed. Choose rbf-local, rbf-pum-direct or "
         "nearest-neighbor to export one.",
         to_string(report_.method));
  }
  if (is_scaled(options_.constraint)) {
    fail(ErrorCode::InvalidOption, "{} is not linear, so it has no matrix. Export the consistent mapping.",
         to_string(options_.constraint));
  }
  SparseMatrix result{target_->vertices(), source_->vertices(), std::vector<std::int64_t>(target_->vertices() + 1)};
  if (operator_ && support_->centres) {
    export_entries(*operator_, *support_->centres, *source_, *target_, is_conservative(), result);
  }
  return result;
}

} // namespace rbfmap
