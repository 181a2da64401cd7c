#pragma once

#include "mapping/frames/turning_kernels.hpp"

namespace rbfmap
{

/// Takes a point p to `to` + R (p - `from`).
struct RigidMotion {
  Point from{};
  Point to{};
  Point rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  [[nodiscard]] RBFMAP_KERNEL Point turn(Point v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
  [[nodiscard]] RBFMAP_KERNEL Point turn_back(Point v) const { return v.x * rows[0] + v.y * rows[1] + v.z * rows[2]; }
  RBFMAP_KERNEL Point operator()(Point point) const { return to + turn(point - from); }
};

/// A mesh's interleaved coordinates as they were and as they are, before they are scaled.
struct Positions {
  const double *before;
  const double *now;
  const Vertex *subset; ///< where `now` has each vertex; null if in the same place
  Index count;
  int dimensions;
  double scale;
};

/// One vertex in both positions. The sum of two is the one with the larger measure.
struct Landmark {
  double measure = -1;
  Point before{};
  Point now{};

  RBFMAP_KERNEL Landmark operator+(const Landmark &other) const { return other.measure > measure ? other : *this; }
};

class MotionKernels
{
public:
  virtual ~MotionKernels() = default;

  /// The vertex that lay farthest from a line, or from its point if the unit direction is 0. Distances are squared.
  virtual Landmark find_farthest(const Positions &positions, Point point, Point direction) = 0;

  /// The largest squared distance of a vertex from where the motion takes it. It is infinite if one is not finite.
  virtual double find_departure(const Positions &positions, const RigidMotion &motion) = 0;

  /// Of interleaved points, in place.
  virtual void undo(const RigidMotion &motion, const Buffer<double> &points, int dimensions, double scale) = 0;

  /// Each component of the field's items consists of so many consecutive values.
  virtual void turn(const Turn &turn, FieldForm form, Index items, int components, int values, const double *input,
                    double *output) = 0;

  virtual bool are_equal(const std::byte *first, const std::byte *second, Index bytes) = 0;
};

} // namespace rbfmap
