#pragma once

#include "methods/gap_kernels.hpp"
#include "methods/operator.hpp"

#include <array>
#include <span>

namespace rbfmap
{

/// A local method gives a site the value at its foot on the centres' surface. So for a linear field it misses the
/// slope times the gap, E = sites - G centres. This term adds E times the slope of the field's least-squares plane,
/// which makes linear fields, rigid motions and moments exact. As a matrix it is the product of two factors with three
/// columns each.
class GapTerm
{
public:
  /// A local method, for one component.
  using Method = std::function<void(const double *at_centres, double *at_sites)>;
  /// Returns the values of all ranks, one rank after the other. Empty for a single process.
  using Gather = std::function<std::vector<double>(std::span<const double>)>;

  /// Measures the gaps and the noise gain by mapping coordinates and noise, and tells the report. The bounds are
  /// those of all ranks' centres. The centres must outlive the term.
  GapTerm(const SetupContext &inputs, const Box &bounds, Points centres, PointBuffer sites, const Method &method,
          Gather gather = {});

  /// Around the method's own map: the first sees its input, and the second adds to its result. With several ranks,
  /// that map must wait for the executor.
  void read(const double *input, int components, bool is_transposed);
  void add(double *result, int components, bool is_transposed);

  /// The factors on the host, with one column after the other. Both are empty if there is no term.
  [[nodiscard]] std::vector<double> centre_factor() const;
  [[nodiscard]] std::vector<double> site_factor() const { return site_factor_.read(); }
  [[nodiscard]] bool is_active() const { return is_active_; }

private:
  void add_up(std::span<double> values) const;
  [[nodiscard]] double largest(double own) const;
  [[nodiscard]] Point product(Points columns, const double *field);
  [[nodiscard]] Magnitudes measure(Points vectors, Point factors = {1, 1, 1}) const;

  Backend &backend_;
  Gather gather_;
  bool is_active_ = false;
  Columns centre_factor_;
  PointBuffer site_factor_;
  Buffer<double> sums_;
  Mailbox mailbox_; ///< the same on the host, for the other ranks
  Buffer<double> workspace_;
};

} // namespace rbfmap
