#pragma once

#include "runtime/buffer.hpp"

#include <rbfmap/parallel/atomics.hpp>

#include <array>
#include <optional>

namespace rbfmap
{

/// Items listed by group: those of group g are members[offsets[g]] up to members[offsets[g + 1]], in rising order.
struct Groups {
  Buffer<Vertex> offsets;
  Buffer<Vertex> members;
  Vertex largest = 0; ///< the most members of a group
  /// The groups with more than `crowd` members, which take a team each.
  Buffer<Vertex> crowded{};
  static constexpr Vertex crowd = 128;

  [[nodiscard]] Index size() const { return offsets.size() - 1; }
};

struct Integral {
  double value = 0;
  double magnitude = 0; ///< the integral of the absolute value
};

/// 0, or the place of a value. The earliest place is the largest number.
using Fault = std::uint64_t;

RBFMAP_INLINE Fault fault_at(Index item, int component)
{
  return ~(static_cast<Fault>(item) << 32 | static_cast<Fault>(component));
}

inline Index item_of(Fault fault)
{
  return static_cast<Index>(~fault >> 32);
}

inline Index component_of(Fault fault)
{
  return static_cast<std::uint32_t>(~fault);
}

/// Where a kernel records a fault that nobody waits for.
struct FaultSink {
  Fault *fault;
  int *fault_flag; ///< see `Backend::fault_flag`
};

RBFMAP_INLINE void raise(FaultSink sink, Index item, int component)
{
  if (atomic_max(sink.fault, fault_at(item, component)) == 0) {
    *sink.fault_flag = 1;
  }
}

/// to[places[i]] = weights[places[i]] from[sources[i]], for i below the count. A list that is null counts from 0, a
/// negative source gives 0, and weights that are null are 1.
struct Shipment {
  Index count;
  const Vertex *sources = nullptr;
  const Vertex *places = nullptr;
  const double *weights = nullptr;
};

/// Moves and checks fields. A field has `components` interleaved values per item.
class FieldKernels
{
public:
  virtual ~FieldKernels() = default;

  /// The first value that is not a number, or larger in magnitude than the limit.
  virtual std::optional<Index> find_beyond(const double *values, Index count, double limit) = 0;

  /// Records a value that is not finite.
  virtual void inspect(const double *field, Index count, int components, FaultSink sink) = 0;

  /// Inspects a field and copies it to the listed items, or to all; unless `input_fault` is given and holds a fault.
  virtual void deliver(const double *field, Index count, int components, const Vertex *items, double *to,
                       const Fault *input_fault, FaultSink sink) = 0;

  /// Reads interleaved coordinates, with 0 on dead and missing axes.
  virtual PointBuffer load_points(const double *coordinates, Index count, int dimensions, std::array<bool, 3> dead) = 0;

  /// to = factor from, or the factor itself if `from` is null. Both may be the same.
  virtual void multiply(double factor, const double *from, Index count, double *to) = 0;

  /// values += factor others.
  virtual void add(double factor, const double *others, Index count, double *values) = 0;

  virtual Box find_bounds(Points points) = 0;

  /// The points at multiples of `step`.
  virtual PointBuffer sample_points(Points points, Index step) = 0;

  virtual Buffer<Vertex> count_up(Index count) = 0;

  virtual Buffer<Vertex> invert(const Buffer<Vertex> &permutation) = 0;

  virtual Buffer<Vertex> list_nonzero(const Buffer<Vertex> &values) = 0;

  /// Sets the listed flags.
  virtual void mark(const Buffer<Vertex> &indices, const Flags &flags) = 0;

  /// Replaces each index by its entry in the table.
  virtual void look_up(const Buffer<Vertex> &table, Buffer<Vertex> &indices) = 0;

  virtual Groups group(const Buffer<Vertex> &group_of, Index groups) = 0;

  /// to[i] = from[indices[i]].
  virtual void gather(const Buffer<Vertex> &indices, const double *from, double *to, int components) = 0;

  virtual void ship(Shipment shipment, const double *from, double *to, int components) = 0;

  /// The transpose of `gather`: each group's sum, in a fixed order. It goes to `places[group]`, if those are given.
  virtual void sum(const Groups &groups, const double *from, double *to, int components,
                   const Vertex *places = nullptr) = 0;

  /// The same for a set-up, which may allocate. A very large group then occupies many teams in place of one.
  virtual void sum_in_pieces(const Groups &groups, const double *from, double *to, int components) = 0;

  /// Each group's mean, which is exact if its values are equal. An empty group gets 0.
  virtual void average(const Groups &groups, const double *from, double *to, int components) = 0;

  /// The transpose of `average`: each member gets an equal share of its group's value.
  virtual void share(const Groups &groups, const Buffer<Vertex> &group_of, const double *from, double *to,
                     int components) = 0;

  /// Writes an integral per component to the executor's memory. `workspace` grows as needed.
  virtual void integrate(const Buffer<double> &weights, const double *field, int components, Integral *integrals,
                         Buffer<Integral> &workspace) = 0;

  /// Brings each component from the integral that it has to the one wanted, by changing each value in proportion to its
  /// magnitude. The fault is for one that is 0 everywhere, and should not be.
  virtual void rescale(const Integral *wanted, const Integral *have, double *field, Index count, int components,
                       FaultSink sink) = 0;

  /// Between a field and a matrix with a column per component.
  virtual void to_columns(const double *field, Matrix columns) = 0;
  virtual void from_columns(Matrix columns, double *field) = 0;
};

} // namespace rbfmap
