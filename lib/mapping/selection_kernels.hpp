#pragma once

#include "cells/elements.hpp"

namespace rbfmap
{

/// Only points of the same group exchange data. Groups 0 to 5 face along -x, x, -y, y, -z and z, and the last has all.
inline constexpr int group_count = 7;

/// Says which groups points belong to, as bits.
class SelectionKernels
{
public:
  virtual ~SelectionKernels() = default;

  /// For the values of a surface, whose normals count with a sign. A site has one group: that of the axis that it faces
  /// best. A centre has each that it faces at all, so it serves the sites around it where the surface turns.
  virtual Buffer<Vertex> find_sides(const Elements &surface, double sign, bool are_sites) = 0;

  /// All in the last group.
  virtual Buffer<Vertex> join_all(Index count) = 0;

  /// Sets `near` to 1 where two lists of interleaved points lie within a distance.
  virtual void mark_near(const double *points, const double *others, int dimensions, std::array<bool, 3> dead,
                         double distance, const Buffer<Vertex> &near) = 0;

  /// Takes the points that are not near out of their groups, and returns their number.
  virtual Index keep_near(const Buffer<Vertex> &near, const Buffer<Vertex> &groups) = 0;

  /// `copies` consecutive points stand for each.
  virtual Buffer<Vertex> list_group(const Buffer<Vertex> &groups, int group, int copies) = 0;

  /// A 1 for each point that has a group, and otherwise 0.
  virtual Buffer<double> find_reached(const Buffer<Vertex> &groups) = 0;

  /// `Ledger::Moments` of loads at interleaved points. Those that are not reached are lost; null stands for none.
  virtual Buffer<double> list_loads(const double *points, Index count, int dimensions, const double *reached) = 0;
};

} // namespace rbfmap
