// The scaled-consistent constraints.

#include "base/failure.hpp"
#include "mapping/steps.hpp"

namespace rbfmap
{
namespace
{

class Rescaled final : public Step
{
public:
  Rescaled(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner) : Step(inputs, std::move(inner))
  {
    // Other ranks may have the cells of this one's vertices.
    for (const Side *side : {&source_, &target_}) {
      if (processes_.sum(side->weights().empty() ? 0 : 1) == 0 &&
          processes_.sum(static_cast<double>(side->size())) > 0) {
        fail(ErrorCode::InvalidInput,
             "{} in {}D integrates over {}, and the {} has none. Give it cells, or map consistently.",
             to_string(options_.constraint), side->dimensions(),
             name_of_simplices(corners_of(options_.constraint, side->dimensions())), side->label());
      }
    }
  }

private:
  void map(const double *input, double *output, int components) override
  {
    FieldKernels &fields = backend_.fields();
    Integral *wanted = integrals_.reserve(backend_, 2 * components);
    fields.integrate(source_.weights(), input, components, wanted, workspace_);
    map_inner(input, output, components);
    fields.integrate(target_.weights(), output, components, wanted + components, workspace_);
    add_up(wanted, 2 * components);
    fields.rescale(wanted, wanted + components, output, target_.size(), components, notices_.vanished);
  }

  Buffer<Integral> integrals_;
  Buffer<Integral> workspace_;
};

} // namespace

std::unique_ptr<MeshOperator> make_rescaled(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner)
{
  return std::make_unique<Rescaled>(inputs, std::move(inner));
}

} // namespace rbfmap
