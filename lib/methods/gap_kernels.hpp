#pragma once

#include "runtime/buffer.hpp"

namespace rbfmap
{

/// Takes a point p to the products of p - origin - shift with three vectors. The shift is kept apart, since adding it
/// to an origin that lies far from 0 would round it.
struct Affine {
  Point origin{};
  Point shift{};
  Point rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  RBFMAP_KERNEL Point operator()(Point point) const
  {
    const Point offset = (point - origin) - shift;
    return {dot(offset, rows[0]), dot(offset, rows[1]), dot(offset, rows[2])};
  }
};

/// A matrix of three columns. Its rows are points, or their images.
struct Columns {
  Points points{};
  bool are_images = false;
  Affine affine{};
  int count = 3; ///< more threes may follow those of the points, for `multiply_transposed`
};

/// Of a vector per site.
struct Magnitudes {
  Point squares{};           ///< the sum for each component
  Point capped{};            ///< the same, with each square at most 4
  double largest_square = 0; ///< of a vector's length
  double largest_sum = 0;    ///< of a vector's magnitudes

  RBFMAP_KERNEL Magnitudes operator+(const Magnitudes &other) const
  {
    return {squares + other.squares, capped + other.capped, max(largest_square, other.largest_square),
            max(largest_sum, other.largest_sum)};
  }
};

/// Works with matrices of three columns, held as points; see gap_term.hpp.
class GapKernels
{
public:
  virtual ~GapKernels() = default;

  /// Both may be the same.
  virtual void transform(Points from, const Affine &affine, MutablePoints to) = 0;
  /// The same, as a field of three components.
  virtual Buffer<double> interleave(Points from, const Affine &affine) = 0;
  /// Takes such a field away.
  virtual void subtract(const double *field, MutablePoints points) = 0;

  /// Keeps each vector whose length times `per_whole` is up to 1, and fades it to 0 at 2. If there are sites, the way
  /// from each to the box counts where that is shorter. Then it shortens the vector until the magnitudes of its
  /// components add up to at most `limit`. Returns those of what is lost, times the factors.
  virtual Magnitudes limit(MutablePoints vectors, Point per_whole, double limit, Point factors, Points sites,
                           Box among) = 0;

  virtual Magnitudes measure(Points vectors, Point factors) = 0;

  /// A 1 or -1 for each point, which its coordinates decide.
  virtual void fill_noise(Points points, double *values) = 0;

  /// About a share of the points, which their coordinates decide too.
  virtual Buffer<Vertex> pick(Points points, double share) = 0;

  /// Writes the sum of column k times component c to sums[count c + k], in the executor's memory and without waiting.
  /// A field that is null is 1.
  virtual void multiply_transposed(const Columns &columns, const double *field, int components, double *sums,
                                   Buffer<double> &workspace) = 0;

  /// Adds the columns times such sums to a field.
  virtual void add_product(const Columns &columns, const double *sums, double *field, int components) = 0;
};

} // namespace rbfmap
