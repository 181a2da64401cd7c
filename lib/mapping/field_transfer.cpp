#include "mapping/field_transfer.hpp"

#include "base/failure.hpp"
#include "mapping/host_matrix.hpp"
#include "mapping/limit_kernels.hpp"

namespace rbfmap
{
namespace
{

/// The places in `faults_`: the input on each side, the result on each, then the `Notices`.
enum Place { Vanished = 4, Tight, TwoValued, Places };

} // namespace

FieldTransfer::FieldTransfer(Backend &backend, MakeMeshOperator &make_mesh_operator, const Options &options,
                             Report &report, const Mesh *source, const Mesh *target, const FieldTransfer *before)
    : backend_(backend), make_mesh_operator_(make_mesh_operator), options_(options), report_(report),
      faults_(Buffer<Fault>::zeros(backend, Places))
{
  const auto side = [&](const Mesh *mesh, double scale, const char *role,
                        std::shared_ptr<Side> FieldTransfer::*member) {
    const std::shared_ptr<Side> earlier = before != nullptr ? before->*member : nullptr;
    return mesh != nullptr ? std::make_shared<Side>(backend, *mesh, options, scale, role, earlier.get()) : earlier;
  };
  source_ = side(source, options.source_scale, "source mesh", &FieldTransfer::source_);
  target_ = side(target, options.target_scale, "target mesh", &FieldTransfer::target_);
  report_.method = chosen_method(options_);
  set_up(source != nullptr, target != nullptr, before, true);
}

FieldTransfer::FieldTransfer(const FieldTransfer &other, Report &report, std::span<const double> points)
    : backend_(other.backend_), make_mesh_operator_(other.make_mesh_operator_), options_(other.options_),
      report_(report), source_(other.source_), target_(other.target_), faults_(Buffer<Fault>::zeros(backend_, Places))
{
  const Mesh mesh{points, source_->dimensions()};
  (is_conservative() ? source_ : target_) = std::make_shared<Side>(
      backend_, mesh, options_, is_conservative() ? options_.source_scale : options_.target_scale, "set of points");
  // A few points cannot tell that they are part of a volume.
  report_.method = other.report_.method;
  set_up(is_conservative(), !is_conservative(), &other, false);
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

void FieldTransfer::set_up(bool has_new_source, bool has_new_target, const FieldTransfer *before, bool is_lasting)
{
  check_dimensions();
  report_.constraint = options_.constraint;
  report_.is_plain = !is_composite(options_) && !options_.bounds;
  report_.executor = backend_.kind();
  report_.source_vertices = source_->size();
  report_.target_vertices = target_->size();

  // A conservative mapping is the transpose of the consistent one in the other direction.
  progress(options_, 0, "Sorting the vertices");
  Side &centres = is_conservative() ? *target_ : *source_;
  Side &sites = is_conservative() ? *source_ : *target_;
  const auto notice = [&](Place place) { return FaultSink{faults_.data() + place, backend_.fault_flag()}; };
  MeshInputs inputs{{backend_, options_, report_, centres.label(), sites.label()},
                    centres,
                    sites,
                    {notice(Vanished), notice(Tight), notice(TwoValued)},
                    {make_serial_operator},
                    is_conservative() ? has_new_target : has_new_source,
                    is_conservative() ? has_new_source : has_new_target};
  inputs.is_lasting = is_lasting && !is_composite(options_) && !is_distributed();
  const Polling polling(backend_, options_);
  operator_ = make_mesh_operator_(inputs, before != nullptr ? before->operator_.get() : nullptr);
  maps_check_input_ = operator_->take_check([this] { check_faults(); });
  backend_.synchronize();
}

void FieldTransfer::restore()
{
  if (const MeshOperator *method = operator_->reusable()) {
    method->restore();
  }
}

FaultSink FieldTransfer::sink(const Side &side, bool is_result) const
{
  return {faults_.data() + (is_result ? 2 : 0) + (&side == source_.get() ? 0 : 1), backend_.fault_flag()};
}

template <class Work>
void FieldTransfer::pass(Side &from, std::span<const double> input, Side &to, std::span<double> output, int components,
                         int results, bool queued, const Work &work, bool work_checks)
{
  from.check_field(input.size(), components);
  to.check_field(output.size(), results);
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
  if (checked && !work_checks) {
    check_faults();
  }
  const bool overlaps =
      std::less()(values, output.data() + output.size()) && std::less()(+output.data(), values + input.size());
  const bool in_place =
      accessible && to.subset() == nullptr && (checked || queued) && !(overlaps && is_composite(options_));
  double *result = in_place ? output.data() : to.staging(results);
  work(values, result);
  const bool delivers = accessible && !in_place;
  const Fault *input_fault = queued ? nullptr : bad_input.fault;
  if (delivers) {
    fields.deliver(result, to.size(), results, to.subset(), output.data(), input_fault, sink(to, true));
  } else {
    fields.inspect(result, to.size(), results, sink(to, true));
  }
  // Only now, since the value may be NaN. Sums of nothing have left zeros.
  if (&to == target_.get() && options_.fill_value != 0 && operator_->reached() != nullptr) {
    backend_.limits().fill(*operator_->reached(), options_.fill_value, results, delivers ? to.subset() : nullptr,
                           delivers ? output.data() : result, input_fault);
  }
  if (!queued) {
    check_faults();
  }
  if (!accessible) {
    to.download(result, output.data(), results);
  }
}

void FieldTransfer::check_linear(std::string_view lack, std::string_view remedy) const
{
  if (is_scaled(options_.constraint)) {
    fail(lack == "matrix" ? ErrorCode::InvalidOption : ErrorCode::InvalidInput, "{} is not linear, so it has no {}. {}",
         to_string(options_.constraint), lack, remedy);
  }
  if (options_.bounds) {
    fail(ErrorCode::InvalidOption,
         "A mapping with bounds is not linear, so it has no {}. Remove bounds, or use non-negative instead.", lack);
  }
}

void FieldTransfer::map(Direction direction, std::span<const double> input, std::span<double> output, int components,
                        bool queued)
{
  const bool forward = direction == Direction::SourceToTarget;
  if (!forward) {
    check_linear("transpose", "Use a consistent mapping for map_transposed.");
  }
  pass(
      forward ? *source_ : *target_, input, forward ? *target_ : *source_, output, components,
      result_components(direction, components), queued,
      [&](const double *values, double *result) { run(direction, values, result, components); }, maps_check_input_);
}

int FieldTransfer::result_components(Direction direction, int components) const
{
  const bool transposed = direction == Direction::TargetToSource;
  const int dimensions = source_->dimensions();
  if (const int wanted = rbfmap::result_components(options_, dimensions, components, !transposed);
      components != wanted) {
    fail(ErrorCode::InvalidInput,
         "With \"{}\" in {}D, a field on the {} has {} component(s), and this one has {}. Map other fields with a "
         "mapping of their own.",
         options_.offsets == Offsets::Constant ? "constraint: pressure-loads"
                                               : fmt::format("offsets: {}", to_string(options_.offsets)),
         dimensions, (transposed ? target_ : source_)->label(), wanted, components);
  }
  return rbfmap::result_components(options_, dimensions, components, transposed);
}

void FieldTransfer::gradient(std::span<const double> input, std::span<double> slopes, int components)
{
  if (options_.constraint != Constraint::Consistent || !report_.is_plain || report_.method == Method::NearestNeighbor) {
    fail(ErrorCode::InvalidOption, "A gradient is that of an interpolant. Use a consistent mapping without bounds, "
                                   "two-sided, offsets and max-distance, and another method than nearest-neighbor.");
  }
  const auto differentiate = [&](const double *values, double *result) {
    if (!gradient_) {
      gradient_report_ = {.method = report_.method};
      MeshInputs inputs{{backend_, options_, gradient_report_, source_->label(), target_->label()},
                        *source_,
                        *target_,
                        {},
                        {make_serial_operator}};
      inputs.gradient_of = operator_.get();
      const Report kept = report_;
      const Polling polling(backend_, options_);
      std::unique_ptr<MeshOperator> made = make_mesh_operator_(inputs, nullptr);
      report_ = kept;
      if (is_distributed()) {
        options_.communicator->agree(); // all ranks keep it, or none
      }
      gradient_ = std::move(made);
    }
    gradient_->apply(values, result, components);
  };
  source_->check_field(input.size(), components);
  pass(*source_, input, *target_, slopes, components, components * source_->dimensions(), false, differentiate);
}

void FieldTransfer::cross_validate(std::span<const double> input, std::span<double> errors, int components)
{
  if (is_distributed()) {
    fail(ErrorCode::InvalidOption, "A distributed mapping has no error estimate. Use one without a communicator.");
  }
  if (!report_.is_plain && options_.constraint == Constraint::Consistent) {
    fail(
        ErrorCode::InvalidOption,
        "Cross-validation judges the method alone. Use a mapping without bounds, two-sided, offsets and max-distance.");
  }
  if (report_.source_vertices - report_.merged_vertices < 2 && !is_conservative()) {
    fail(ErrorCode::InvalidInput, "Cross-validation needs at least two distinct vertices. Add some to the {}.",
         source_->label());
  }
  if (!report_.can_cross_validate()) {
    fail(ErrorCode::InvalidOption,
         "Cross-validation takes a consistent mapping with rbf-pum-direct or rbf-global-direct, and this one is {} "
         "with {}.",
         to_string(report_.constraint), to_string(report_.method));
  }
  pass(*source_, input, *source_, errors, components, components, false,
       [&](const double *values, double *result) { operator_->cross_validate(values, result, components); });
}

void FieldTransfer::run(Direction direction, const double *input, double *output, int components)
{
  if ((direction == Direction::SourceToTarget) != is_conservative()) {
    operator_->apply(input, output, components);
  } else {
    operator_->apply_transposed(input, output, components);
  }
}

void FieldTransfer::check_faults()
{
  backend_.synchronize();
  operator_->describe_map(report_);
  if (*backend_.fault_flag() == 0) {
    return;
  }
  const std::vector<Fault> faults = faults_.read();
  *backend_.fault_flag() = 0;
  backend_.zero(faults_.data(), Places * sizeof(Fault));
  backend_.synchronize();
  for (const bool is_result : {false, true}) {
    for (const Side *side : {source_.get(), target_.get()}) {
      const Fault fault = faults[sink(*side, is_result).fault - faults_.data()];
      if (fault != 0 && is_result) {
        fail(ErrorCode::InvalidInput, "The result overflows at {} {} of the {}. Scale the field or the meshes down.",
             side->noun(), side->number(item_of(fault)), side->label());
      }
      if (fault != 0) {
        fail(ErrorCode::InvalidInput,
             "The value at {} {} (component {}) of the {} is not finite. Nothing was mapped; "
             "check what computed the field.",
             side->noun(), side->number(item_of(fault)), component_of(fault), side->label());
      }
    }
  }
  warn_of_notices(faults);
}

void FieldTransfer::warn_of_notices(const std::vector<Fault> &faults)
{
  if (faults[TwoValued] != 0) {
    warn(report_, fmt::format("Vertices of the {} that coincide have clearly different values, and were averaged. If "
                              "they are two sides of a "
                              "wall, give both meshes cells and set \"two-sided: true\".",
                              (is_conservative() ? target_ : source_)->label()));
  }
  if (const Fault fault = faults[Tight]; fault != 0) {
    warn(report_, fmt::format("The bounds leave no room for the total of component {}. The total is kept, so the "
                              "result exceeds them. Widen the bounds.",
                              component_of(fault)));
  }
  if (const Fault fault = faults[Vanished]; fault != 0) {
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
  from.check_field(from.items() * components, components);
  // Where the mapping fixes the components, it knows them best.
  components = rbfmap::result_components(options_, from.dimensions(), components, forward);
  const int results = result_components(direction, components);
  if ((to.size() > 0 || is_distributed()) && (forward || !(is_scaled(options_.constraint) || options_.bounds))) {
    double *zeros = from.staging(components);
    double *result = to.staging(results);
    backend_.zero(zeros, from.size() * components * sizeof(double));
    backend_.fields().inspect(zeros, from.size(), components, sink(from, false));
    run(direction, zeros, result, components);
    backend_.fields().deliver(result, to.size(), results, nullptr, result, nullptr, sink(to, true));
    backend_.zero(faults_.data() + Tight, sizeof(Fault)); // bounds need not hold zeros
    check_faults();
  }
}

SparseMatrix FieldTransfer::matrix(MatrixPart part)
{
  if (is_distributed()) {
    fail(ErrorCode::InvalidOption, "A distributed mapping has no matrix to export. Use one without a communicator.");
  }
  if (is_global(options_.method)) {
    fail(ErrorCode::InvalidOption,
         "The matrix of {} is dense and is never formed. Choose rbf-local, rbf-pum-direct or "
         "nearest-neighbor to export one.",
         to_string(report_.method));
  }
  check_linear("matrix", "Export the consistent mapping.");
  if (options_.constraint == Constraint::PressureLoads || options_.offsets != Offsets::Constant) {
    fail(ErrorCode::InvalidOption, "pressure-loads and offsets mix a field's components, so they have no matrix "
                                   "between vertices. Use map and map_transposed.");
  }
  // For a conservative mapping, each part is the transpose of the operator's opposite one.
  const MatrixPart opposite = part == MatrixPart::Left    ? MatrixPart::Right
                              : part == MatrixPart::Right ? MatrixPart::Left
                                                          : part;
  std::vector<Entry> entries = operator_->list_entries(is_conservative() ? opposite : part);
  for (Entry &entry : entries) {
    const auto [row, column] =
        is_conservative() ? std::pair(entry.column, entry.row) : std::pair(entry.row, entry.column);
    entry = {part == MatrixPart::Right ? row : target_->number(row),
             part == MatrixPart::Left ? column : source_->number(column), entry.value};
  }
  const Index width = max(operator_->factor_width(), 3);
  SparseMatrix result = compress(entries, part == MatrixPart::Right ? width : target_->items(),
                                 part == MatrixPart::Left ? width : source_->items());
  factors_known_ = factors_known_ || part != MatrixPart::Sparse;
  if (operator_->factor_width() > 0 && !factors_known_) {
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
