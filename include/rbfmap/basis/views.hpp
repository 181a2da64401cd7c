#pragma once

#include <rbfmap/parallel/config.hpp>

namespace rbfmap
{

/// Always three coordinates: a missing or dead axis is 0.
struct Point {
  double x = 0;
  double y = 0;
  double z = 0;
};

RBFMAP_INLINE Point operator+(Point a, Point b)
{
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

RBFMAP_INLINE Point operator-(Point a, Point b)
{
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

RBFMAP_INLINE Point operator*(double factor, Point a)
{
  return {factor * a.x, factor * a.y, factor * a.z};
}

RBFMAP_INLINE double dot(Point a, Point b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

RBFMAP_INLINE Point cross(Point a, Point b)
{
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

RBFMAP_INLINE double squared_distance(Point a, Point b)
{
  return dot(a - b, a - b);
}

/// A view of points with one array per axis, `stride` apart.
template <class Real>
struct BasicPoints {
  Real *data = nullptr;
  Index size = 0;
  Index stride = 0;

  RBFMAP_KERNEL Point operator[](Index i) const { return {data[i], data[stride + i], data[2 * stride + i]}; }
  [[nodiscard]] RBFMAP_KERNEL Real *axis(int number) const { return data + number * stride; }

  RBFMAP_KERNEL void set(Index i, Point point) const
  {
    data[i] = point.x;
    data[stride + i] = point.y;
    data[2 * stride + i] = point.z;
  }
};

using Points = BasicPoints<const double>;
using MutablePoints = BasicPoints<double>;

/// A view of a column-major matrix.
struct Matrix {
  double *data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  RBFMAP_KERNEL double &operator()(Index row, Index column) const { return data[row + column * stride]; }
  [[nodiscard]] Matrix column(Index number) const { return {data + number * stride, rows, 1, stride}; }
};

} // namespace rbfmap
