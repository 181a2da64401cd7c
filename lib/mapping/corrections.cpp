#include "mapping/corrections.hpp"

#include "operators/limit_kernels.hpp"

namespace rbfmap
{
namespace
{

class Clipping final : public Correction
{
public:
  Clipping(const Context &context, Index rows, Limits limits)
      : context_(context), rows_(rows), limits_(std::move(limits))
  {
  }

  void apply(const double *input, int components, double *result, int results) override
  {
    Backend &backend = context_.backend;
    const Bounds &bounds = context_.options.bounds;
    if (limits_.ranges) {
      limits_.ranges->apply(input, ranges_.reserve(backend, 2 * rows_ * results), components);
    }
    const Limited limited{
        result,         rows_, results, ranges_.data(), bounds.low.value_or(-infinity), bounds.high.value_or(infinity),
        limits_.reached};
    const int sums = limits_.weights ? LimitKernels::Count * results : 0;
    backend.limits().clip(limited, terms_.reserve(backend, sums * rows_));
    if (limits_.weights) {
      Integral *integrals = integrals_.reserve(backend, sums);
      backend.fields().integrate(*limits_.weights, terms_.data(), sums, integrals, workspace_);
      context_.ranks.add_up(backend, &integrals->value, 2 * Index{sums});
      backend.limits().restore(limited, integrals, context_.watch.tight);
    }
  }

private:
  Context context_;
  Index rows_;
  Limits limits_;
  Buffer<double> ranges_;
  Buffer<double> terms_;
  Buffer<Integral> integrals_;
  Buffer<Integral> workspace_;
};

class Rescaling final : public Correction
{
public:
  Rescaling(const Context &context, Index rows, const Buffer<double> &source_weights,
            const Buffer<double> &target_weights)
      : context_(context), rows_(rows), source_weights_(source_weights), target_weights_(target_weights)
  {
  }

  void apply(const double *input, int components, double *result, int /*results*/) override
  {
    FieldKernels &fields = context_.backend.fields();
    Integral *wanted = integrals_.reserve(context_.backend, 2 * Index{components});
    fields.integrate(source_weights_, input, components, wanted, workspace_);
    fields.integrate(target_weights_, result, components, wanted + components, workspace_);
    context_.ranks.add_up(context_.backend, &wanted->value, 4 * Index{components});
    fields.rescale(wanted, wanted + components, result, rows_, components, context_.watch.vanished);
  }

private:
  Context context_;
  Index rows_;
  const Buffer<double> &source_weights_;
  const Buffer<double> &target_weights_;
  Buffer<Integral> integrals_;
  Buffer<Integral> workspace_;
};

} // namespace

OperatorPtr keep_within_bounds(const Context &context, OperatorPtr map, Limits limits)
{
  auto clipping = std::make_shared<Clipping>(context, map->shape.rows, std::move(limits));
  return corrected(std::move(map), std::move(clipping));
}

OperatorPtr keep_integral(const Context &context, OperatorPtr map, const Buffer<double> &source_weights,
                          const Buffer<double> &target_weights)
{
  auto rescaling = std::make_shared<Rescaling>(context, map->shape.rows, source_weights, target_weights);
  return corrected(std::move(map), std::move(rescaling));
}

Buffer<double> copy_or_ones(Backend &backend, const double *values, Index count)
{
  Buffer<double> result(backend, count);
  backend.fields().multiply(1, values, count, result.data());
  return result;
}

} // namespace rbfmap
