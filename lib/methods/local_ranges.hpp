#pragma once

#include "methods/method.hpp"
#include "methods/range_kernels.hpp"

namespace rbfmap
{

/// What `bounds: local` allows a method's result to be; see `RangeKernels` for the layout.
class LocalRanges final : public Operator
{
public:
  LocalRanges(const MethodInputs &inputs, Neighborhoods around)
      : Operator(inputs.backend, shape_of_ranges(inputs.plan, around.of_site.size(), inputs.centres.size())),
        around_(std::move(around))
  {
  }

  /// From the least to the largest value around each site.
  void apply(const double *at_centres, double *at_sites, int components) override
  {
    double *ranges = ranges_.reserve(backend_, 2 * around_.members.rows() * components);
    backend_.ranges().find_ranges(around_.members, at_centres, ranges, components);
    backend_.fields().gather(around_.of_site, ranges, at_sites, 2 * components);
  }

  /// From the sum of the negative loads around each centre to that of the positive ones.
  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    if (sites_.offsets.empty()) {
      transposed_ = backend_.sparse().transpose(around_.members);
      sites_ = backend_.fields().group(around_.of_site, around_.members.rows());
    }
    double *spans = spans_.reserve(backend_, 2 * around_.of_site.size() * components);
    double *ranges = ranges_.reserve(backend_, 2 * around_.members.rows() * components);
    backend_.ranges().span_to_zero(at_sites, around_.of_site.size() * components, spans);
    backend_.fields().sum(sites_, spans, ranges, 2 * components);
    backend_.sparse().multiply(transposed_, {ranges, 2 * components}, {at_centres, 2 * components});
  }

private:
  Neighborhoods around_;
  Groups sites_;
  Csr transposed_;
  Buffer<double> ranges_;
  Buffer<double> spans_;
};

} // namespace rbfmap
