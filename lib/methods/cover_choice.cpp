#include "methods/cover_choice.hpp"

#include "basis/interpolant.hpp"

namespace rbfmap
{
namespace
{

/// The centres are covered first, unless the options say otherwise, so that the clusters do not depend on the sites.
Cover cover_centres(Backend &backend, const Options &options, const Tree &centres, const Edges *edges = nullptr)
{
  return options.project_to_input.value_or(true)
             ? backend.clusters().cover(centres, centres.points.view(), nullptr,
                                        cluster_options(options, centres.size(), edges), {})
             : Cover{};
}

struct CentreCover : CentreCache {
  Cover cover;
};

} // namespace

int largest_cluster(const Options &options)
{
  return options.vertices_per_cluster.value_or(volume_cluster_size);
}

ClusterOptions cluster_options(const Options &options, Index centres, const Edges *edges)
{
  const bool automatic = takes_automatic_function(options);
  const int size = options.vertices_per_cluster.value_or(surface_cluster_size);
  const double overlap = options.relative_overlap.value_or(usual_overlap);
  if (edges != nullptr) {
    return {.rule = Rule::Smooth,
            .size = size,
            .volume_size = largest_cluster(options),
            .overlap = overlap,
            .edges = edges->view()};
  }
  if (centres < 2 * Index{size} && (!automatic || options.vertices_per_cluster)) {
    return {Rule::All, static_cast<int>(centres), static_cast<int>(centres), overlap};
  }
  return automatic ? ClusterOptions{Rule::Smooth, size, largest_cluster(options), overlap}
                   : ClusterOptions{Rule::Rows, size, size, overlap};
}

Anchors find_anchors(Backend &backend, const Tree &centres, Points sites, const Anchors &known)
{
  Anchors anchors = backend.clusters().find_anchors(centres, sites, known);
  anchors.by_centre = backend.fields().group(anchors.of_site, centres.size());
  return anchors;
}

const Cover &cover_of_centres(const MethodInputs &inputs)
{
  if (!inputs.cache) {
    auto first = std::make_shared<CentreCover>();
    first->cover = cover_centres(inputs.backend, inputs.options, inputs.centres.tree(), inputs.edges);
    inputs.cache = first;
  }
  return static_cast<CentreCover &>(*inputs.cache).cover;
}

Cover find_cover(const MethodInputs &inputs, Points sites, const Anchors &anchors)
{
  const Tree &centres = inputs.centres.tree();
  return inputs.backend.clusters().cover(centres, sites, &anchors,
                                         cluster_options(inputs.options, centres.size(), inputs.edges),
                                         cover_of_centres(inputs));
}

std::optional<Cover> move_cover(const MethodInputs &inputs, const Formation &formed, Points sites,
                                const Anchors &anchors, Index &kept)
{
  ClusterKernels &kernels = inputs.backend.clusters();
  const Cover moved = kernels.move(formed.cover, formed.centres.view(), inputs.centres.tree(), anchors);
  if (4 * moved.charts.size() < 3 * formed.cover.charts.size()) {
    return std::nullopt;
  }
  inputs.findings.kept_clusters = kept = moved.charts.size();
  // Some sites were only just covered, and the slightest motion would give each of those a cluster of its own.
  ClusterOptions options = cluster_options(inputs.options, inputs.centres.size());
  options.start_margin = 0.5;
  return kernels.cover(inputs.centres.tree(), sites, &anchors, options, moved);
}

Buffer<Ball> cover_part(const MethodInputs &inputs, Part &part, std::shared_ptr<Formation> &formation)
{
  Backend &backend = inputs.backend;
  ClusterKernels &kernels = backend.clusters();
  const Tree &centres = inputs.centres.tree();
  const Points points = centres.points.view();
  const Points sites = part.sites.points.view();
  part.anchors = find_anchors(backend, centres, sites, {});
  Index kept = 0;
  if (std::optional<Cover> moved =
          formation ? move_cover(inputs, *formation, sites, part.anchors, kept) : std::nullopt) {
    part.cover = std::move(*moved);
    formation = still_serves(*formation, part.cover, kept) ? formation : nullptr;
  } else {
    const Cover near = kernels.keep_near(cover_centres(backend, inputs.options, centres), points, sites, part.anchors);
    part.cover = kernels.cover(centres, sites, &part.anchors, cluster_options(inputs.options, centres.size()), near);
    if (inputs.plan.keeps_clusters) {
      formation =
          std::make_shared<Formation>(Formation{{part.cover.size, Buffer<Chart>::copy_of(backend, part.cover.charts),
                                                 Buffer<Vertex>::copy_of(backend, part.cover.centres)},
                                                copy_points(backend, points)});
    }
  }
  return kernels.find_reach(part.cover, points, sites, part.anchors);
}

} // namespace rbfmap
