#include "methods/local_solves.hpp"

#include "base/failure.hpp"
#include "basis/interpolant.hpp"

namespace rbfmap
{
namespace
{

/// About this many spacings make a cluster's radius.
constexpr double spacings_per_radius = 4;

} // namespace

LocalSolves::LocalSolves(const MethodInputs &inputs, const Tree &sites, const Anchors &anchors)
    : inputs_(inputs), sites_(sites), far_(Buffer<Vertex>::zeros(inputs.backend, sites.size()))
{
  const Options &options = inputs.options;
  const Interpolant interpolant(options, BasisFunction::Auto);
  interpolant.describe(inputs.findings);
  cluster_inputs = {
      .centres = inputs.centres.points(),
      .sites = sites.points.view(),
      .anchors = anchors.of_site.data(),
      .opposites = anchors.opposites.data(),
      .far = far_.data(),
      .gap = widest_gap * inputs.extent,
      .basis = {interpolant.function,
                interpolant.length.value_or(row_of(interpolant.function).direct_length / spacings_per_radius)},
      .relative_length = !interpolant.length,
      .definite = interpolant.is_definite(inputs.extent),
      .smoothing = options.smoothing,
      .member_offsets = inputs.centres.member_offsets(),
      .side_conditions = interpolant.polynomial == Polynomial::On,
      .degree = interpolant.degree,
      .max_amplification = inputs.plan.max_amplification};
}

void LocalSolves::report(const ClusterSummary &summary) const
{
  if (summary.amplification == infinity) {
    fail(ErrorCode::SingularSystem,
         "Cannot interpolate on the {}: a cluster is singular even with the automatic function. "
         "Check the coordinates of both meshes, and that their units agree.",
         inputs_.centre_label);
  }
  Report &report = inputs_.findings;
  report.amplification = summary.amplification;
  report.clusters = summary.clusters;
  report.rough_clusters = summary.rough;
  report.widened_clusters = summary.widened;
  if (summary.rough > 0 && cluster_inputs.is_named()) {
    report.warnings.push_back(fmt::format(
        "In {} of {} clusters, {} was singular or exceeded max-amplification ({:g}), and the automatic function took "
        "its place. Leave basis-function at auto, choose a narrower one, or raise max-amplification.",
        summary.rough, summary.clusters, to_string(cluster_inputs.basis.function), cluster_inputs.max_amplification));
  }
  // In the sites' own order, so that the list need not be sorted.
  FieldKernels &fields = inputs_.backend.fields();
  std::vector<Vertex> numbers;
  if (!fields.list_nonzero(far_).empty()) {
    Buffer<Vertex> flags = fields.invert(sites_.order);
    fields.look_up(far_, flags);
    numbers = fields.list_nonzero(flags).read();
  }
  report.far_sites.emplace(numbers.begin(), numbers.end());
}

} // namespace rbfmap
