#pragma once

#include "distributed/route.hpp"
#include "mapping/side.hpp"

namespace rbfmap
{

/// All ranks' parts of a mesh, joined on the first. Every call is collective.
class GatheredMesh
{
public:
  /// With `welds`, vertices of different ranks that coincide become one, unless a rank has several there itself.
  GatheredMesh(Backend &backend, const Options &options, const Side &own, bool welds);

  /// Null on the other ranks.
  [[nodiscard]] Side *whole() const { return whole_.get(); }

  /// Brings a field to the whole mesh, and returns it there. Welded vertices give their sum, or else their mean.
  const double *fetch(const double *field, int components, bool adds_up);

  /// The whole mesh's field, for `send_back`.
  double *values(int components) { return values_.reserve(backend_, whole_ ? whole_->size() * components : 0); }

  /// Welded vertices each get their value, or else an equal share of it.
  void send_back(double *field, int components, bool shares);

  [[nodiscard]] const Route &route() const { return *route_; }

private:
  Backend &backend_;
  std::unique_ptr<Side> whole_;
  std::optional<Route> route_;
  Buffer<Vertex> value_of_item_;
  Groups items_;
  Buffer<double> values_;
};

} // namespace rbfmap
