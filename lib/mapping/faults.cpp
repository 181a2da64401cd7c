#include "mapping/faults.hpp"

namespace rbfmap
{

void Faults::tell(const Context &context, const FieldLayout &source, const FieldLayout &target) const
{
  const std::vector<Fault> faults = faults_.read();
  *backend_.fault_flag() = 0;
  backend_.zero(faults_.data(), Places * sizeof(Fault));
  backend_.synchronize();
  for (const auto &[fault, mesh] : {std::pair(faults[SourceInput], &source), std::pair(faults[TargetInput], &target)}) {
    if (fault != 0) {
      fail(ErrorCode::InvalidInput,
           "The value at {} {} (component {}) of the {} is not finite. Nothing was mapped; check what computed the "
           "field.",
           mesh->noun(), mesh->number(item_of(fault)), component_of(fault), mesh->label());
    }
  }
  for (const auto &[fault, mesh] :
       {std::pair(faults[SourceResult], &source), std::pair(faults[TargetResult], &target)}) {
    if (fault != 0) {
      fail(ErrorCode::InvalidInput, "The result overflows at {} {} of the {}. Scale the field or the meshes down.",
           mesh->noun(), mesh->number(item_of(fault)), mesh->label());
    }
  }

  Report &findings = *context.watch.findings;
  if (faults[TwoValued] != 0) {
    warn(findings, fmt::format("Vertices of the {} that coincide have clearly different values, and were averaged. If "
                               "they are two sides of a wall, give both meshes cells and set \"two-sided: true\".",
                               context.centre_label));
  }
  if (const Fault fault = faults[Tight]; fault != 0) {
    warn(findings, fmt::format("The bounds leave no room for the total of component {}. The total is kept, so the "
                               "result exceeds them. Widen the bounds.",
                               component_of(fault)));
  }
  if (const Fault fault = faults[Vanished]; fault != 0) {
    warn(findings, fmt::format("Component {} is 0 all over the {}, so {} cannot keep its integral. Refine that mesh "
                               "where the field is not 0, or map loads conservatively.",
                               component_of(fault), target.label(), to_string(context.options.constraint)));
  }
}

} // namespace rbfmap
