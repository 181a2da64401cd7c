#pragma once

#include "mapping/group_map.hpp"
#include "mapping/selection.hpp"

namespace rbfmap
{

/// The map from a mesh's values to some sites, group by group. It must outlive the operators that it makes. All calls
/// are collective.
class Interpolation
{
public:
  /// Sorts the centres, and releases their coordinates. `before` is the one for the meshes as they were, or null; it
  /// shares what has not changed. On cells, the centres are `sorted` already.
  Interpolation(const Context &context, Geometry &centres, PointBuffer sites, std::vector<Group> groups,
                const Interpolation *before, std::shared_ptr<CentreSet> sorted = nullptr);

  /// See `Facts::count_boundary`.
  [[nodiscard]] std::optional<Index> count_boundary(Geometry *solid) const;

  /// Sets up the method, once. The findings' far sites count as the given sites do.
  OperatorPtr solve(const SetupContext &context, const Interpolation *before, OnCells on_cells = {});

  [[nodiscard]] OperatorPtr make_gradient() const;

  /// Whether there are two distinct centres, of which one can predict the other.
  [[nodiscard]] bool can_leave_out() const;
  [[nodiscard]] OperatorPtr make_errors() const;

  /// Only if one group has all sites.
  [[nodiscard]] PointBuffer copy_sites() const { return maps_[0].copy_sites(context_.backend); }

  /// After a set-up has failed that was to replace this one, and may have used its memory.
  void restore() const;

private:
  [[nodiscard]] std::shared_ptr<CentreSet> sort_centres(std::size_t group, const Interpolation *before) const;
  /// The members of all groups, one group after the other; empty if that is every item once.
  [[nodiscard]] std::optional<Buffer<Vertex>> stack(Members Group::*members, Index count) const;
  [[nodiscard]] OperatorPtr gather(Members Group::*members, Index count) const;
  /// From the whole mesh through each group's part to all sites.
  [[nodiscard]] OperatorPtr combine(std::vector<OperatorPtr> parts) const;

  Context context_;
  const Geometry &centres_;
  Index site_count_;
  std::vector<Group> groups_;
  std::vector<GroupMap> maps_; ///< Until `solve`, each has only its centres and sites.
};

} // namespace rbfmap
