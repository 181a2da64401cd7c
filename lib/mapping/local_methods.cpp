#include "mapping/local_methods.hpp"

#include "base/text.hpp"
#include "mapping/interpolant.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

/// About this many spacings make a cluster's radius.
constexpr double spacings_per_radius = 4;

} // namespace

int neighborhood(const Options &options)
{
  constexpr int default_cluster_size = 40;
  constexpr int default_neighbors = 32;
  return options.method == Method::NearestNeighbor ? 1
         : options.method == Method::Local         ? options.neighbors.value_or(default_neighbors)
                                                   : options.vertices_per_cluster.value_or(default_cluster_size);
}

Recipe make_recipe(const Problem &problem, const Tree &sites)
{
  const Options &options = problem.options;
  const Interpolant interpolant(options, BasisFunction::Auto);
  const bool automatic = interpolant.function == BasisFunction::Auto;
  interpolant.describe(problem.report);
  return {.centres = problem.centres.points(),
          .sites = sites.points.view(),
          .family = automatic ? Family::Flat : Family::Explicit,
          .basis = {interpolant.function,
                    interpolant.length.value_or(interpolant.length_per_spacing() / spacings_per_radius)},
          .relative_length = !interpolant.length,
          .definite = interpolant.is_definite(),
          .smoothing = options.smoothing,
          .member_offsets = problem.centres.member_offsets(),
          .side_conditions = interpolant.polynomial == Polynomial::On,
          .degree = interpolant.degree,
          .mesh_extent = problem.extent,
          .max_amplification =
              options.max_amplification.value_or(options.constraint == Constraint::Conservative ? 8 : 100)};
}

void GuardLog::add(const ClusterSet &set)
{
  Backend &backend = problem_.backend;
  const ClusterSummary summary = backend.clusters().summarise(set, recipe_);
  total_ = total_ + summary;

  widened_ += set.size > ordinary_size_ ? summary.clusters : 0;
  Buffer<Vertex> positions = backend.clusters().far_sites(set, problem_.centres.tree(), recipe_);
  backend.fields().look_up(sites_.order, positions);
  const std::vector<Vertex> numbers = positions.read();
  far_.insert(far_.end(), numbers.begin(), numbers.end());
}

void GuardLog::finish()
{
  std::sort(far_.begin(), far_.end());
  far_.erase(std::unique(far_.begin(), far_.end()), far_.end());
  if (total_.amplification == infinity) {
    fail(ErrorCode::SingularSystem,
         "Cannot interpolate on the {}: a cluster is singular even with the roughest function. "
         "Check the coordinates of both meshes, and that their units agree.",
         problem_.centre_mesh.label());
  }

  Report &report = problem_.report;
  report.amplification = total_.amplification;
  report.clusters = total_.clusters;
  report.rough_clusters = total_.rough;
  report.widened_clusters = widened_;
  if (total_.rough > 0 && recipe_.family == Family::Explicit) {
    report.warnings.push_back(fmt::format(
        "In {} of {} clusters, {} was singular or exceeded max-amplification ({:g}), and a rougher function took its "
        "place. Leave basis-function at auto, choose a narrower one, or raise max-amplification.",
        total_.rough, total_.clusters, to_string(recipe_.basis.function), recipe_.max_amplification));
  }
  if (total_.amplification > recipe_.max_amplification) {
    report.warnings.push_back(fmt::format("The amplification is {:.3g} even with the roughest function. Raise "
                                          "max-amplification (now {:g}), or use nearest-neighbor, which has 1.",
                                          total_.amplification, recipe_.max_amplification));
  }
  if (total_.unspanned > 0) {
    report.warnings.push_back(fmt::format("In {} of {} clusters the {} is too flat or too small to extrapolate from, "
                                          "to vertices of the {} up to {:.2g} "
                                          "away. Fields are taken as constant across that gap, and a conservative "
                                          "mapping loses the moment of that lever.",
                                          total_.unspanned, total_.clusters, problem_.centre_mesh.label(),
                                          problem_.site_mesh.label(), total_.unspanned_distance));
  }
  report.far_sites = std::move(far_);
}

} // namespace rbfmap
