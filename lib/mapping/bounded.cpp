// Clips a result, and gives back what that takes from its total (Bradley et al., SIAM J. Sci. Comput. 2019).

#include "mapping/limit_kernels.hpp"
#include "mapping/steps.hpp"

namespace rbfmap
{
namespace
{

class Bounded final : public Step
{
public:
  Bounded(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner, bool is_local,
          std::optional<Buffer<double>> weights)
      : Step(inputs, std::move(inner)), is_local_(is_local), weights_(std::move(weights))
  {
  }

private:
  void map(const double *input, double *output, int components) override
  {
    const int results = result_components(options_, source_.dimensions(), components);
    const Index count = target_.size() * results;
    if (is_local_) {
      inner_->find_ranges(input, ranges_.reserve(backend_, 2 * count), components);
    }
    map_inner(input, output, components);
    const Limited limited{output,
                          target_.size(),
                          results,
                          ranges_.data(),
                          options_.bounds.low.value_or(-infinity),
                          options_.bounds.high.value_or(infinity),
                          reached() != nullptr ? reached()->data() : nullptr};
    backend_.limits().clip(limited, terms_.reserve(backend_, weights_ ? LimitKernels::Count * count : 0));
    if (weights_) {
      const int sums = LimitKernels::Count * results;
      backend_.fields().integrate(*weights_, terms_.data(), sums, integrals_.reserve(backend_, sums), workspace_);
      add_up(integrals_.data(), sums);
      backend_.limits().restore(limited, integrals_.data(), notices_.tight);
    }
  }

  bool is_local_;
  std::optional<Buffer<double>> weights_;
  Buffer<double> ranges_;
  Buffer<double> terms_;
  Buffer<Integral> integrals_;
  Buffer<Integral> workspace_;
};

} // namespace

std::unique_ptr<MeshOperator> make_bounded(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner, bool is_local,
                                           std::optional<Buffer<double>> weights)
{
  return std::make_unique<Bounded>(inputs, std::move(inner), is_local, std::move(weights));
}

} // namespace rbfmap
