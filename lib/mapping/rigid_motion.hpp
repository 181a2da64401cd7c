#pragma once

// When both meshes move as one rigid body, the weights stay as they are. Only what has a direction turns with them.

#include "mapping/build.hpp"
#include "mapping/motion_kernels.hpp"

namespace rbfmap
{

/// The motion that has taken all ranks' meshes to where they are, up to round-off; if there is one.
std::optional<RigidMotion> find_rigid_motion(Backend &backend, const Ranks &ranks, std::span<const Positions> meshes);

/// A mapping that was built before its meshes moved.
class MovedMapping
{
public:
  /// What has been built must last.
  MovedMapping(const Options &options, const Built &built, int dimensions);
  MovedMapping(const MovedMapping &) = delete;
  MovedMapping &operator=(const MovedMapping &) = delete;
  ~MovedMapping() = default;

  /// From the meshes that it was built on. The operators follow each change.
  RigidMotion motion;
  OperatorPtr map;

  /// From the operator for the meshes as they were.
  [[nodiscard]] OperatorPtr turn_gradient(OperatorPtr gradient) const;

  /// Of the totals that `Totals::describe` has just told.
  void turn_totals(Report &report) const;

private:
  const Options &options_;
  const Built &built_;
  int dimensions_;
};

} // namespace rbfmap
