#include "mapping/field_transfer.hpp"

#include "base/failure.hpp"

namespace rbfmap
{
namespace
{

/// The places in `faults_`: the input on each side, the result on each, then the integrals.
constexpr int integral_fault = 4;
constexpr int fault_count = 5;

} // namespace

FieldTransfer::FieldTransfer(Backend &backend, MakeMeshOperator &make_mesh_operator, const Options &options,
                             Report &report, const Mesh *source, const Mesh *target, const FieldTransfer *before)
    : backend_(backend), make_mesh_operator_(make_mesh_operator), options_(options), report_(report),
      faults_(Buffer<Fault>::zeros(backend, fault_count))
{
  const auto side = [&](const Mesh *mesh, const char *role, std::shared_ptr<Side> FieldTransfer::*member) {
    const std::shared_ptr<Side> earlier = before != nullptr ? before->*member : nullptr;
    return mesh != nullptr ? std::make_shared<Side>(backend, *mesh, role, earlier.get()) : earlier;
  };
  source_ = side(source, "source mesh", &FieldTransfer::source_);
  target_ = side(target, "target mesh", &FieldTransfer::target_);
  set_up(source, target, before);
}

FieldTransfer::FieldTransfer(const FieldTransfer &other, Report &report, std::span<const double> points)
    : backend_(other.backend_), make_mesh_operator_(other.make_mesh_operator_), options_(other.options_),
      report_(report), source_(other.source_), target_(other.target_),
      faults_(Buffer<Fault>::zeros(backend_, fault_count))
{
  const Mesh mesh{points, source_->dimensions()};
  (is_conservative() ? source_ : target_) = std::make_shared<Side>(backend_, mesh, "set of points");
  set_up(is_conservative() ? &mesh : nullptr, is_conservative() ? nullptr : &mesh, &other);
}

void FieldTransfer::check_dimensions() const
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
    fail(ErrorCode::InvalidOption, "x-dead and y-dead leave a 2D mesh no axis. Remove one of them.");
  }
}

void FieldTransfer::set_up(const Mesh *source, const Mesh *target, const FieldTransfer *before)
{
  check_dimensions();
  report_.method = chosen_method(options_);
  report_.constraint = options_.constraint;
  report_.executor = backend_.kind();
  report_.source_vertices = source_->size();
  report_.target_vertices = target_->size();

  // A conservative mapping is the transpose of the consistent one in the other direction.
  progress(options_, 0, "Sorting the vertices");
  Side &centres = is_conservative() ? *target_ : *source_;
  Side &sites = is_conservative() ? *source_ : *target_;
  const MeshInputs inputs{{backend_, options_, report_, centres.label(), sites.label()},
                          centres,
                          sites,
                          is_conservative() ? target : source,
                          is_conservative() ? source : target};
  const Polling polling(backend_, options_);
  operator_ = make_mesh_operator_(inputs, before != nullptr ? before->operator_.get() : nullptr);
  backend_.synchronize();
}

FaultSink FieldTransfer::sink(const Side &side, bool is_result) const
{
  return {faults_.data() + (is_result ? 2 : 0) + (&side == source_.get() ? 0 : 1), backend_.fault_flag()};
}

template <class Work>
void FieldTransfer::pass(Side &from, std::span<const double> input, Side &to, std::span<double> output, int components,
                         bool queued, const Work &work)
{
  from.check_field(input.size(), components);
  to.check_field(output.size(), components);
  if (*backend_.fault_flag() != 0) {
    check_faults();
  }
  if (to.size() == 0 && !is_distributed()) {
    return;
  }
  const bool accessible = output.empty() || backend_.can_access(output.data());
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
  const FaultSink bad_input = sink(from, false);
  fields.inspect(values, from.size(), components, bad_input);
  const bool checked =
      !backend_.traits().is_asynchronous || report_.method == Method::GlobalIterative || is_distributed();
  if (checked) {
    check_faults();
  }
  const bool in_place = accessible && to.subset() == nullptr && (checked || queued);
  double *result = in_place ? output.data() : to.staging(components);
  work(values, result);
  if (in_place || !accessible) {
    fields.inspect(result, to.size(), components, sink(to, true));
  } else {
    fields.deliver(result, to.size(), components, to.subset(), output.data(), queued ? nullptr : bad_input.fault,
                   sink(to, true));
  }
  if (!queued) {
    check_faults();
  }
  if (!accessible) {
    to.download(result, output.data(), components);
  }
}

void FieldTransfer::map(Direction direction, std::span<const double> input, std::span<double> output, int components,
                        bool queued)
{
  const bool forward = direction == Direction::SourceToTarget;
  if (!forward && is_scaled(options_.constraint)) {
    fail(ErrorCode::InvalidInput,
         "{} is not linear, so it has no transpose. Use a consistent mapping for map_transposed.",
         to_string(options_.constraint));
  }
  pass(forward ? *source_ : *target_, input, forward ? *target_ : *source_, output, components, queued,
       [&](const double *values, double *result) { run(direction, values, result, components); });
}

void FieldTransfer::cross_validate(std::span<const double> input, std::span<double> errors, int components)
{
  if (!is_distributed() && report_.source_vertices - report_.merged_vertices < 2 && !is_conservative()) {
    fail(ErrorCode::InvalidInput, "Cross-validation needs at least two distinct vertices. Add some to the {}.",
         source_->label());
  }
  if (!is_distributed() && !report_.can_cross_validate()) {
    fail(ErrorCode::InvalidOption,
         "Cross-validation takes a consistent mapping with rbf-pum-direct or rbf-global-direct, and this one is {} "
         "with {}.",
         to_string(report_.constraint), to_string(report_.method));
  }
  pass(*source_, input, *source_, errors, components, false,
       [&](const double *values, double *result) { operator_->cross_validate(values, result, components); });
}

void FieldTransfer::run(Direction direction, const double *input, double *output, int components)
{
  FieldKernels &fields = backend_.fields();
  const bool scaled = is_scaled(options_.constraint);
  Integral *wanted = integrals_.reserve(backend_, scaled ? 2 * components : 0);
  if (scaled) {
    fields.integrate(source_->weights(), input, components, wanted, partial_integrals_);
  }
  if ((direction == Direction::SourceToTarget) != is_conservative()) {
    operator_->apply(input, output, components);
  } else {
    operator_->apply_transposed(input, output, components);
  }
  if (scaled) {
    fields.integrate(target_->weights(), output, components, wanted + components, partial_integrals_);
    operator_->complete(wanted, 2 * components);
    fields.rescale(wanted, wanted + components, output, target_->size(), components,
                   {faults_.data() + integral_fault, backend_.fault_flag()});
  }
}

void FieldTransfer::check_faults()
{
  backend_.synchronize();
  if (*backend_.fault_flag() == 0) {
    return;
  }
  const std::vector<Fault> faults = faults_.read();
  *backend_.fault_flag() = 0;
  backend_.zero(faults_.data(), fault_count * sizeof(Fault));
  backend_.synchronize();
  for (const bool is_result : {false, true}) {
    for (const Side *side : {source_.get(), target_.get()}) {
      const Fault fault = faults[sink(*side, is_result).fault - faults_.data()];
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
    warn(report_,
         fmt::format("Component {} is 0 all over the {}, so {} cannot keep its integral. Refine that mesh where "
                     "the field is not 0, or map loads conservatively.",
                     component_of(fault), target_->label(), to_string(options_.constraint)));
  }
}

void FieldTransfer::warm_up(Direction direction, int components)
{
  const bool forward = direction == Direction::SourceToTarget;
  Side &from = forward ? *source_ : *target_;
  Side &to = forward ? *target_ : *source_;
  from.check_field(from.vertices() * components, components);
  if ((to.size() > 0 || is_distributed()) && (forward || !is_scaled(options_.constraint))) {
    double *zeros = from.staging(components);
    double *result = to.staging(components);
    backend_.zero(zeros, from.size() * components * sizeof(double));
    backend_.fields().inspect(zeros, from.size(), components, sink(from, false));
    run(direction, zeros, result, components);
    backend_.fields().deliver(result, to.size(), components, nullptr, result, nullptr, sink(to, true));
    check_faults();
  }
}

SparseMatrix FieldTransfer::matrix(MatrixPart part)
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
  const Index rows = part == MatrixPart::Right ? 3 : target_->vertices();
  SparseMatrix result{rows, part == MatrixPart::Left ? 3 : source_->vertices(), std::vector<std::int64_t>(rows + 1)};
  operator_->export_entries(part, result);
  factors_known_ = factors_known_ || part != MatrixPart::Sparse;
  if (operator_->has_gap_term() && !factors_known_) {
    warn(
        report_,
        "The sparse matrix is not the whole mapping, because there is a gap between the meshes. With the matrix alone, "
        "rotations and moments are off by that gap. Ask for matrix_factors or --matrix-factors first, and add the "
        "product "
        "of the two factors.");
  }
  return result;
}

} // namespace rbfmap
