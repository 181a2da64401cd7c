#pragma once

#include "runtime/field_kernels.hpp"

namespace rbfmap
{

/// A field, and what it must stay within.
struct Limited {
  double *field;
  Index count;
  int components;
  const double *ranges; ///< see `RangeKernels`; if null, the next two hold everywhere
  double low;
  double high;
  const double *reached; ///< if given, an item with 0 here is left alone

  [[nodiscard]] RBFMAP_KERNEL double lower(Index i) const { return ranges != nullptr ? ranges[2 * i] : low; }
  [[nodiscard]] RBFMAP_KERNEL double upper(Index i) const { return ranges != nullptr ? ranges[2 * i + 1] : high; }
  [[nodiscard]] RBFMAP_KERNEL bool is_reached(Index i) const
  {
    return reached == nullptr || reached[i / components] != 0;
  }
};

/// How far to trust each value of a field: an item's trust, times 1 minus the value's doubt. Either may be null.
struct Trust {
  Index count;
  int components;
  const double *of_items;
  const double *doubts;
};

/// Keeps results in range, and looks for data that is out of place. Nothing here waits for the executor.
class LimitKernels
{
public:
  virtual ~LimitKernels() = default;

  /// Per value: what was cut off, the room below and above what is left, that itself, and 1.
  enum Term { Cut, Below, Above, Left, One, Count };

  /// Also writes the terms, unless they are null.
  virtual void clip(const Limited &limited, double *terms) = 0;

  /// Spreads what was cut off in proportion to the room, from the integrals of the terms. The fault is for too little
  /// room, which the total then overrules.
  virtual void restore(const Limited &limited, const Integral *integrals, FaultSink sink) = 0;

  /// Gives the value to the items that are not reached, which the field has at `items` if that is given; unless
  /// `input_fault` is given and holds a fault.
  virtual void fill(const Buffer<double> &reached, double value, int components, const Vertex *items, double *field,
                    const Fault *input_fault) = 0;

  /// Keeps the trusted part of each value, and takes the rest from another field, or else from 0.
  virtual void blend(Trust trust, const double *other, double *field) = 0;

  /// Records a fault if the vertices of a centre differ by more than a tenth of the field's range.
  virtual void compare_merged(const Buffer<Vertex> &centre_of, const double *at_vertices, const double *at_centres,
                              int components, Buffer<double> &workspace, FaultSink sink) = 0;
};

} // namespace rbfmap
