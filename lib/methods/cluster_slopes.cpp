// All interpolants agree at a centre, so the cluster in whose middle it lies can give its slopes alone.

#include "methods/cluster_slopes.hpp"

#include "base/failure.hpp"
#include "clusters/cluster_blocks.hpp"
#include "methods/cover_choice.hpp"
#include "runtime/storage.hpp"

namespace rbfmap
{
namespace
{

class ClusterSlopes final : public Operator
{
public:
  ClusterSlopes(const MethodInputs &inputs, int axes)
      : Operator(inputs.backend, {inputs.centres.size() * axes, inputs.centres.size()})
  {
    const Points centres = inputs.centres.points();
    std::array sets = form_sets(inputs, axes);
    const ClusterInputs recipe{.centres = centres, .sites = centres, .slot_sites = rows_.data(), .slope_axes = axes};
    const bool stored = should_store(backend_, inputs.options.execution_mode,
                                     ClusterBlocks::bytes_to_store(sets[0]) + ClusterBlocks::bytes_to_store(sets[1]),
                                     "the slopes' blocks");
    for (ClusterSet &set : sets) {
      if (set.rows > 0 &&
          sets_.emplace_back(backend_, std::move(set), recipe, stored).summary().amplification == infinity) {
        fail(ErrorCode::SingularSystem, "Cannot differentiate on the {}: a cluster is singular. Check its coordinates.",
             inputs.centre_label);
      }
    }
  }

  void apply(const double *at_centres, double *derivatives, int components) override
  {
    double *at_slots = at_slots_.reserve(backend_, shape.rows * components);
    for (ClusterBlocks &blocks : sets_) {
      blocks.for_each_batch(Stage::All, [&](Batch batch) {
        backend_.blocks().apply(blocks.set(), batch, at_centres, at_slots, components, {});
      });
    }
    backend_.fields().ship({.count = shape.rows, .places = rows_.data()}, at_slots, derivatives, components);
  }

private:
  std::array<ClusterSet, 2> form_sets(const MethodInputs &inputs, int axes)
  {
    ClusterKernels &kernels = backend_.clusters();
    const Cover &cover = cover_of_centres(inputs);
    Groups rows =
        backend_.fields().group(kernels.choose_homes(cover, inputs.centres.points(), axes), cover.charts.size());
    rows_ = std::move(rows.members);
    Slots slots;
    slots.first = std::move(rows.offsets);
    const int size = cluster_options(inputs.options, inputs.centres.size(), inputs.edges).size;
    return {kernels.form(cover, slots, 0, size), kernels.form(cover, slots, size, cover.size)};
  }

  Buffer<Vertex> rows_; ///< of each slot
  std::vector<ClusterBlocks> sets_;
  Buffer<double> at_slots_;
};

} // namespace

OperatorPtr make_cluster_slopes(const MethodInputs &inputs, int axes)
{
  if (inputs.centres.size() * axes >= std::numeric_limits<Vertex>::max()) {
    fail(ErrorCode::InvalidInput,
         "The gradient on the {} has more than 2^31 values, which is the limit. Map it in parts.", inputs.centre_label);
  }
  return std::make_shared<ClusterSlopes>(inputs, axes);
}

} // namespace rbfmap
