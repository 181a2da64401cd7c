#include "mapping/transfer.hpp"

#include "mapping/frames/framing.hpp"
#include "mapping/frames/turning.hpp"
#include "mapping/matrix_export.hpp"
#include "operators/limit_kernels.hpp"

namespace rbfmap
{
namespace
{

void refuse_if(const std::optional<Error> &reason)
{
  if (reason) {
    throw Error(*reason);
  }
}

} // namespace

Transfer::Transfer(Backend &backend, const Options &options, const Mesh *source, const Mesh *target,
                   const Transfer *before)
    : backend_(backend), options_(options), ranks_(options.communicator.get()), faults_(backend)
{
  const auto read = [&](const Mesh *mesh, double scale, const char *role, std::shared_ptr<Geometry> Transfer::*member) {
    const std::shared_ptr<Geometry> earlier = before != nullptr ? before->*member : nullptr;
    return mesh != nullptr ? std::make_shared<Geometry>(backend, *mesh, options, scale, role, earlier.get()) : earlier;
  };
  source_ = read(source, options.source_scale, "source mesh", &Transfer::source_);
  target_ = read(target, options.target_scale, "target mesh", &Transfer::target_);
  set_up(before, true);
}

Transfer::Transfer(const Transfer &other, std::span<const double> points)
    : backend_(other.backend_), options_(other.options_), ranks_(other.ranks_), faults_(backend_),
      source_(other.source_), target_(other.target_)
{
  const bool are_loads = other.built_.plan.gives_loads;
  const int dimensions = source_->dimensions();
  const double scale = are_loads ? options_.source_scale : options_.target_scale;
  const Buffer<double> as_they_were(backend_, other.moved_ ? points : std::span<const double>());
  if (other.moved_) {
    backend_.motions().undo(other.moved_->motion, as_they_were, dimensions, scale);
    points = {as_they_were.data(), points.size()};
  }
  (are_loads ? source_ : target_) =
      std::make_shared<Geometry>(backend_, Mesh{points, dimensions}, options_, scale, "set of points");
  set_up(&other, false);
  if (other.moved_) {
    moved_ = std::make_unique<MovedMapping>(options_, built_, dimensions);
    moved_->motion = other.moved_->motion;
  }
}

bool Transfer::follow(Meshes meshes, Coordinates &loaded)
{
  const std::array<const Geometry *, 2> own{source_.get(), target_.get()};
  const auto is_like = [&](int k) { return meshes[k] == nullptr || own[k]->is_like(*meshes[k]); };
  if (!built_.plan.moves_rigidly || ranks_.sum(is_like(0) && is_like(1) ? 0 : 1) > 0) {
    return false;
  }
  std::array<Buffer<Vertex>, 2> subsets;
  std::array<Positions, 2> positions{};
  for (const int k : {0, 1}) {
    if (meshes[k] != nullptr) {
      loaded[k] = {backend_, meshes[k]->coordinates};
    }
    const double *now = (meshes[k] != nullptr ? loaded : coordinates_)[k].data();
    if (now != nullptr && own[k]->vertex_subset()) {
      subsets[k] = {backend_, std::span(*own[k]->vertex_subset())};
    }
    const Buffer<double> &before = own[k]->as_given();
    positions[k] = {before.data(),        now != nullptr ? now : before.data(),
                    subsets[k].data(),    before.size() / own[k]->dimensions(),
                    own[k]->dimensions(), k == 0 ? options_.source_scale : options_.target_scale};
  }
  const std::optional<RigidMotion> motion = find_rigid_motion(backend_, ranks_, positions);
  if (!motion) {
    return false;
  }
  std::unique_ptr<MovedMapping> first =
      moved_ ? nullptr : std::make_unique<MovedMapping>(options_, built_, source_->dimensions());
  OperatorPtr gradient = first && gradient_ ? first->turn_gradient(gradient_) : gradient_;
  if (ranks_.are_several()) {
    ranks_.communicator().agree(); // all ranks follow, or none
  }
  if (first) {
    moved_ = std::move(first);
  }
  moved_->motion = *motion;
  gradient_ = std::move(gradient);
  for (const int k : {0, 1}) {
    if (meshes[k] != nullptr) {
      coordinates_[k] = std::move(loaded[k]);
    }
  }
  return true;
}

void Transfer::set_up(const Transfer *before, bool is_lasting)
{
  if (options_.communicator) {
    findings = {.ranks = ranks_.size(), .neighbor_ranks = 0, .halo_vertices = 0, .redistributed = false};
  }
  watch_.vanished = faults_.sink(Faults::Vanished);
  watch_.tight = faults_.sink(Faults::Tight);
  const Polling polling(backend_, options_);
  built_ = build({backend_, options_, ranks_, watch_, findings, *source_, *target_,
                  before != nullptr ? before->built_.interpolation.get() : nullptr, is_lasting,
                  is_lasting ? std::nullopt : before->built_.boundary});
  watch_.check = [this] { check_faults(); };

  const Plan &plan = built_.plan;
  findings.method = plan.method;
  findings.choice = plan.choice;
  findings.constraint = options_.constraint;
  findings.executor = backend_.kind();
  findings.source_vertices = source_->size();
  findings.target_vertices = target_->size();
  findings.warnings.insert(findings.warnings.begin(), plan.warnings.begin(), plan.warnings.end());
  if (plan.no_error_estimate) {
    findings.no_error_estimate = plan.no_error_estimate->what();
  }
  backend_.synchronize();
}

void Transfer::publish(Report &report) noexcept
{
  report = std::move(findings);
  watch_.findings = &report;
}

void Transfer::restore() const
{
  if (built_.interpolation) {
    built_.interpolation->restore();
  }
}

FaultSink Transfer::sink(const Geometry &mesh, bool is_result) const
{
  return faults_.sink(&mesh == source_.get() ? is_result ? Faults::SourceResult : Faults::SourceInput
                      : is_result            ? Faults::TargetResult
                                             : Faults::TargetInput);
}

template <class Work>
void Transfer::pass(const Passage &passage, const Work &work)
{
  const auto &[from, input, components, to, output, results, fill_value, queued, work_checks] = passage;
  from.check_field(input.size(), components);
  to.check_field(output.size(), results);
  if (faults_.any()) {
    check_faults();
  }
  if (to.size() == 0 && !ranks_.are_several()) {
    return;
  }
  const bool accessible = output.empty() || backend_.can_access(output.data());
  if (queued && !(accessible && (input.empty() || backend_.can_access(input.data())))) {
    fail(ErrorCode::InvalidInput,
         "A map on a stream takes arrays in the memory of GPU {}. Copy the field there, or map without a stream.",
         backend_.device());
  }

  // On a GPU, the host waits only once, at the end. Until then the result stays out of the caller's array, so that bad
  // input leaves that as it was.
  FieldKernels &fields = backend_.fields();
  const double *values = from.load(input.data(), components);
  const FaultSink bad_input = sink(from, false);
  fields.inspect(values, from.size(), components, bad_input);
  const bool checked =
      !backend_.traits().is_asynchronous || built_.plan.method == Method::GlobalIterative || ranks_.are_several();
  if (checked && !work_checks) {
    check_faults();
  }
  const bool overlaps =
      std::less()(values, output.data() + output.size()) && std::less()(+output.data(), values + input.size());
  const bool in_place = accessible && to.subset() == nullptr && (checked || queued) && !overlaps;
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
  if (fill_value != 0 && !built_.reached.empty()) {
    backend_.limits().fill(built_.reached, fill_value, results, delivers ? to.subset() : nullptr,
                           delivers ? output.data() : result, input_fault);
  }
  if (!queued) {
    check_faults();
  }
  if (!accessible) {
    to.download(result, output.data(), results);
  }
}

void Transfer::map(Direction direction, std::span<const double> input, std::span<double> output, int components,
                   bool queued)
{
  const bool forward = direction != Direction::TargetToSource;
  if (!forward) {
    refuse_if(built_.plan.no_transpose);
  }
  // Ranks that share a GPU pay for each wait with a change of its context. A local method's first step between the
  // ranks waits anyway, but max-distance may have left none.
  const bool work_checks = ranks_.are_several() && !is_global(built_.plan.method) && !options_.max_distance;
  pass({forward ? *source_ : *target_, input, components, forward ? *target_ : *source_, output,
        result_components(direction, components), forward ? options_.fill_value : 0, queued, work_checks},
       [&](const double *values, double *result) { run(direction, values, result, components); });
}

void Transfer::run(Direction direction, const double *input, double *output, int components)
{
  // Set-ups map coordinates and noise, which say nothing of the caller's fields.
  const std::unique_ptr<MapWatch, decltype([](MapWatch *watch) {
                          watch->two_valued = {};
                          watch->limits = watch->follows_turns = false;
                        })>
      scope(&watch_);
  watch_.two_valued = faults_.sink(Faults::TwoValued);
  watch_.limits = built_.plan.limits && direction == Direction::SourceToTarget;
  watch_.follows_turns = built_.plan.follows_turns && direction == Direction::SourceToTarget;
  Operator &forward = gains_component(options_, components) ? *built_.from_plane : whole_map();
  direction != Direction::TargetToSource ? forward.apply(input, output, components)
                                         : whole_map().apply_transposed(input, output, components);
}

int Transfer::result_components(Direction direction, int components) const
{
  const bool forward = direction != Direction::TargetToSource;
  const std::array<int, 2> fixed = built_.plan.components.value_or(std::array{components, components});
  if (const int wanted = fixed[forward ? 0 : 1]; components != wanted) {
    fail(ErrorCode::InvalidInput,
         "With \"{}\" in {}D, a field on the {} has {} component(s), and this one has {}. Map other fields with a "
         "mapping of their own.",
         built_.plan.mixing_option, source_->dimensions(), (forward ? source_ : target_)->label(), wanted, components);
  }
  if (forward && gains_component(options_, components)) {
    return 3;
  }
  if (built_.framing) {
    form_of(options_, target_->dimensions(), components);
  }
  return fixed[forward ? 1 : 0];
}

void Transfer::gradient(std::span<const double> input, std::span<double> slopes, int components)
{
  refuse_if(built_.plan.no_gradient);
  const auto differentiate = [&](const double *values, double *result) {
    if (!gradient_) {
      const Polling polling(backend_, options_);
      OperatorPtr made = moved_ ? moved_->turn_gradient(built_.make_gradient()) : built_.make_gradient();
      if (ranks_.are_several()) {
        ranks_.communicator().agree(); // all ranks keep it, or none
      }
      gradient_ = std::move(made);
    }
    gradient_->apply(values, result, components);
  };
  source_->check_field(input.size(), components);
  const int results = result_components(Direction::SourceToTarget, components) * source_->dimensions();
  // A filled value has no slope, unless it is NaN.
  pass({*source_, input, components, *target_, slopes, results, 0 * options_.fill_value}, differentiate);
}

void Transfer::cross_validate(std::span<const double> input, std::span<double> errors, int components)
{
  refuse_if(built_.plan.no_error_estimate);
  pass({*source_, input, components, *source_, errors, components}, [&](const double *values, double *result) {
    const Buffer<double> found(backend_, source_->size() * components);
    {
      const Polling polling(backend_, options_);
      const Framing *framing = built_.framing.get();
      const OperatorPtr errors_there = built_.interpolation->make_errors();
      (framing != nullptr ? product(framing->back, errors_there, framing->before) : errors_there)
          ->apply(values, found.data(), components);
    }
    backend_.copy(result, found.data(), found.size() * sizeof(double));
  });
}

void Transfer::check_faults()
{
  backend_.synchronize();
  if (built_.totals && built_.totals->describe(*watch_.findings) && moved_) {
    moved_->turn_totals(*watch_.findings);
  }
  if (faults_.any()) {
    const std::string &centres = (built_.plan.gives_loads ? target_ : source_)->label();
    faults_.tell({backend_, options_, built_.plan, ranks_, watch_, centres, {}}, *source_, *target_);
  }
}

void Transfer::warm_up(Direction direction, int components)
{
  const bool forward = direction != Direction::TargetToSource;
  Geometry &from = forward ? *source_ : *target_;
  Geometry &to = forward ? *target_ : *source_;
  from.check_field(from.items() * components, components);
  // Where the mapping fixes the components, it knows them best.
  components = built_.plan.components ? (*built_.plan.components)[forward ? 0 : 1] : components;
  const int results = result_components(direction, components);
  if ((to.size() > 0 || ranks_.are_several()) && (forward || !built_.plan.no_transpose)) {
    double *zeros = from.staging(components);
    double *result = to.staging(results);
    backend_.zero(zeros, from.size() * components * sizeof(double));
    backend_.fields().inspect(zeros, from.size(), components, sink(from, false));
    run(direction, zeros, result, components);
    backend_.fields().deliver(result, to.size(), results, nullptr, result, nullptr, sink(to, true));
    faults_.forget(Faults::Tight); // bounds need not hold zeros
    check_faults();
  }
}

SparseMatrix Transfer::matrix()
{
  refuse_if(built_.plan.no_matrix);
  Operator &map = whole_map();
  const MatrixAxis columns = count_all_ranks(ranks_, *source_, map.shape.inputs);
  Entries identity(source_->size() * columns.width);
  for (Index k = 0; k < std::ssize(identity); ++k) {
    identity[k] = {k, columns.number(k), 1};
  }
  SparseMatrix result = export_matrix(map.apply_to_entries(std::move(identity), map.shape.inputs, false),
                                      {target_.get(), map.shape.outputs}, {nullptr, columns.size()});
  if (!factors_known_ && map.list_factors().width > 0) {
    warn(*watch_.findings,
         "The sparse matrix is not the whole mapping, because the meshes have a gap or different rims. With the matrix "
         "alone, rotations, moments or the integral are off by as much. Ask for matrix_factors or --matrix-factors "
         "first, and add the product of the two factors.");
  }
  return result;
}

MatrixFactors Transfer::matrix_factors()
{
  refuse_if(built_.plan.no_matrix);
  const OperatorShape shape = built_.map->shape;
  ThinFactors factors = whole_map().list_factors();
  const MatrixAxis between{nullptr, max<Index>(factors.width, 3)};
  MatrixFactors result{
      export_matrix(std::move(factors.left), {target_.get(), shape.outputs}, between),
      export_matrix(std::move(factors.right), between, count_all_ranks(ranks_, *source_, shape.inputs))};
  factors_known_ = true;
  return result;
}

} // namespace rbfmap
