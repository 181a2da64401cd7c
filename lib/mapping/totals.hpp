#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// The columns that turn the fields on both meshes into their totals; see `Ledger`. Either may be empty.
struct Accounts {
  Buffer<double> source;
  Buffer<double> target;
  bool loses_some = true; ///< whether part of the source may find no target
};

/// Adds up each map's input and result, for the report.
class Totals final : public Correction
{
public:
  Totals(const Context &context, OperatorShape shape, int dimensions, Accounts accounts)
      : context_(context), shape_(shape), space_(dimensions), accounts_(std::move(accounts))
  {
  }

  void apply(const double *input, int components, double *result, int results) override;

  /// Tells the totals of the latest map, once the executor has been waited for. Returns false if it has told them.
  bool describe(Report &report);

private:
  [[nodiscard]] bool is_pressure() const { return context_.options.constraint == Constraint::PressureLoads; }
  [[nodiscard]] bool are_forces() const;

  Context context_;
  OperatorShape shape_;
  int space_;
  Accounts accounts_;
  bool is_news_ = false;
  int inputs_ = 0; ///< the components of the latest map
  int results_ = 0;
  Buffer<double> sums_;
  Buffer<double> workspace_;
  std::vector<Point> host_sums_;
};

} // namespace rbfmap
