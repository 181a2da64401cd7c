#include "mapping/steps.hpp"

#include "base/failure.hpp"

namespace rbfmap
{
namespace
{

Buffer<double> copy_or_ones(Backend &backend, const double *values, Index count)
{
  Buffer<double> result(backend, count);
  backend.fields().multiply(1, values, count, result.data());
  return result;
}

/// Of the total that the constraint keeps on the target.
Buffer<double> kept_weights(const MeshInputs &inputs, const Accounts &accounts)
{
  const Constraint constraint = inputs.options.constraint;
  const Side &target = inputs.target();
  if (is_scaled(constraint) && target.weights().empty()) {
    return Buffer<double>::zeros(inputs.backend, target.size());
  }
  return copy_or_ones(inputs.backend, is_scaled(constraint) ? target.weights().data() : accounts.target.data(),
                      target.size());
}

/// Owns the sides that an inner method refers to.
struct InnerSides {
  Side centres;
  Side sites;
};

class InnerMethod final : public Step
{
public:
  InnerMethod(const MeshInputs &inputs, std::unique_ptr<InnerSides> sides)
      : Step(inputs, make_method(inputs, nullptr)), sides_(std::move(sides))
  {
  }
  InnerMethod(const InnerMethod &) = delete;
  InnerMethod &operator=(const InnerMethod &) = delete;
  ~InnerMethod() override { inner_.reset(); }

private:
  void map(const double *input, double *output, int components) override { map_inner(input, output, components); }

  std::unique_ptr<InnerSides> sides_;
};

} // namespace

std::unique_ptr<MeshOperator> make_method(const MeshInputs &inputs, const MeshOperator *before)
{
  std::unique_ptr<MeshOperator> method = inputs.processes.make_method(inputs, before);
  if (!has_local_bounds(inputs.options)) {
    return method;
  }
  return make_bounded(inputs, std::move(method), true,
                      inputs.is_conservative()
                          ? std::optional(copy_or_ones(inputs.backend, nullptr, inputs.target().size()))
                          : std::nullopt);
}

std::unique_ptr<MeshOperator> make_inner_method(const MeshInputs &inputs, const double *centres, Index centre_count,
                                                const double *sites, Index site_count,
                                                std::optional<std::vector<Vertex>> centre_numbers)
{
  auto sides = std::make_unique<InnerSides>(
      Side(inputs.backend, centres, centre_count, inputs.centre_side, std::move(centre_numbers)),
      Side(inputs.backend, sites, site_count, inputs.site_side));
  const MeshInputs inner{inputs, sides->centres, sides->sites, inputs.notices, inputs.processes, true, true, true};
  return std::make_unique<InnerMethod>(inner, std::move(sides));
}

std::unique_ptr<MeshOperator> make_steps(const MeshInputs &inputs, const MeshOperator *before)
{
  if (inputs.gradient_of != nullptr) {
    return make_gradient(inputs, *inputs.gradient_of);
  }
  const Options &options = inputs.options;
  Accounts accounts;
  std::unique_ptr<MeshOperator> steps;
  if (is_composite(options)) {
    check_units(inputs, find_bounds(inputs, inputs.centre_side), find_bounds(inputs, inputs.site_side));
    steps =
        integrates_cells(options.constraint) ? make_integrating(inputs, accounts) : make_selective(inputs, accounts);
  } else {
    steps = make_method(inputs, before != nullptr ? before->reusable() : nullptr);
  }
  if (is_scaled(options.constraint)) {
    steps = make_rescaled(inputs, std::move(steps));
  }
  if (options.bounds.low || options.bounds.high) {
    steps = make_bounded(inputs, std::move(steps), false,
                         options.constraint != Constraint::Consistent ? std::optional(kept_weights(inputs, accounts))
                                                                      : std::nullopt);
  }
  if (integrates_cells(options.constraint) || (inputs.is_conservative() && options.max_distance)) {
    steps = make_audited(inputs, std::move(steps), std::move(accounts));
  }
  return steps;
}

Box find_bounds(const MeshInputs &inputs, const Side &side)
{
  FieldKernels &fields = inputs.backend.fields();
  const Box own = fields.find_bounds(
      fields.load_points(side.coordinates(), side.size(), side.dimensions(), inputs.options.dead_axes).view());
  const auto largest = [&](Point p) {
    return Point{inputs.processes.largest(p.x), inputs.processes.largest(p.y), inputs.processes.largest(p.z)};
  };
  return {-1 * largest(-1 * own.low), largest(own.high)};
}

Elements require_cells(const Side &side, std::string_view need)
{
  Elements elements = side.cells() != nullptr ? side.cells()->split() : Elements();
  if (elements.size() == 0) {
    fail(ErrorCode::InvalidInput, "{} needs cells, and the {} has none. Give it typed cells: lines, faces or volumes.",
         need, side.label());
  }
  return elements;
}

int relative_facing(Backend &backend, const Facets &source, const Facets &target)
{
  return backend.facets().find_facing(source) * backend.facets().find_facing(target) < 0 ? -1 : 1;
}

} // namespace rbfmap
