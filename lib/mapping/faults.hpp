#pragma once

#include "mapping/field_layout.hpp"
#include "methods/method.hpp"

namespace rbfmap
{

/// What the kernels of a map have found wrong, and nobody has waited for.
class Faults
{
public:
  enum Place { SourceInput, TargetInput, SourceResult, TargetResult, Vanished, Tight, TwoValued, Places };

  explicit Faults(Backend &backend) : backend_(backend), faults_(Buffer<Fault>::zeros(backend, Places)) {}

  [[nodiscard]] FaultSink sink(Place place) const { return {faults_.data() + place, backend_.fault_flag()}; }
  [[nodiscard]] bool any() const { return *backend_.fault_flag() != 0; }
  void forget(Place place) const { backend_.zero(faults_.data() + place, sizeof(Fault)); }

  /// Once the executor has been waited for: throws for a bad input or result, and warns of all else.
  void tell(const Context &context, const FieldLayout &source, const FieldLayout &target) const;

private:
  Backend &backend_;
  Buffer<Fault> faults_;
};

} // namespace rbfmap
