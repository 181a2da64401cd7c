#include "mapping/mesh_operator.hpp"

#include "base/failure.hpp"
#include "basis/interpolant.hpp"
#include "options/kinds.hpp"

#include <algorithm>

namespace rbfmap
{

double Processes::sum(double own) const
{
  if (combine != nullptr) {
    combine(*ranks, {&own, 1}, false);
  }
  return own;
}

double Processes::largest(double own) const
{
  if (combine != nullptr) {
    combine(*ranks, {&own, 1}, true);
  }
  return own;
}

void Processes::add_up(Backend &backend, double *values, Index count) const
{
  if (combine != nullptr) {
    std::vector<double> sums(count);
    backend.download(sums.data(), values, count * sizeof(double));
    combine(*ranks, sums, false);
    backend.upload(values, sums.data(), count * sizeof(double));
  }
}

void check_meshes(const MeshInputs &inputs, Index centres, Index sites, double extent)
{
  // Squared distances, and the squares of their round-off, do not underflow.
  constexpr double smallest_extent = 1e-100;
  const bool conservative = inputs.options.constraint == Constraint::Conservative;
  if (centres == 0) {
    fail(ErrorCode::InvalidInput, "The {} is empty, so the {} vertices of the {} have {}. Give it a vertex.",
         inputs.centre_label, sites, inputs.site_label,
         conservative ? "nowhere to put their loads" : "no values to take");
  }
  if (extent > 0 && extent < smallest_extent) {
    fail(ErrorCode::InvalidInput, "The {} is {:g} wide, and the limit is {:g}. Give its coordinates in a smaller unit.",
         inputs.centre_label, extent, smallest_extent);
  }
  if (conservative && inputs.options.polynomial == Polynomial::Off) {
    warn(inputs.report, "A conservative mapping with \"polynomial: off\" does not conserve the sum. Set polynomial to "
                        "separate or on.");
  }
}

void check_units(const MeshInputs &inputs, const Box &centres, const Box &sites)
{
  if (inputs.is_inner) {
    return;
  }
  // Between µm, mm, cm, dm and m, and between those, inches and feet.
  constexpr double factors[] = {2.54, 1 / 0.3048, 10, 12, 25.4, 30.48, 1 / 0.0254, 100, 304.8, 1e3, 1e4, 25400, 1e6};
  // The box around a coarse mesh's face centres is up to a tenth smaller than that around its nodes.
  double least_misfit = 0.15;
  double best = 0;
  const bool sites_are_smaller = sites.squared_diagonal() < centres.squared_diagonal();
  const Box &small = sites_are_smaller ? sites : centres;
  const Box &large = sites_are_smaller ? centres : sites;
  // A mesh that is flat along an axis may lie anywhere in the other's depth.
  const auto spans = [&](int axis) {
    return along(small.high - small.low, axis) > 0 && along(large.high - large.low, axis) > 0 ? 1.0 : 0.0;
  };
  const Point axes{spans(0), spans(1), spans(2)};
  for (const double factor : factors) {
    const double misfit =
        length(times(axes, factor * small.low - large.low)) + length(times(axes, factor * small.high - large.high));
    if (const double size = length(times(axes, large.high - large.low)); misfit < least_misfit * size) {
      least_misfit = misfit / size;
      best = factor;
    }
  }
  if (best > 0) {
    warn(inputs.report,
         fmt::format("The {} would coincide with the {} if it were {:.4g} times as large. Give both the same unit.",
                     (sites_are_smaller ? inputs.site_side : inputs.centre_side).label(),
                     (sites_are_smaller ? inputs.centre_side : inputs.site_side).label(), best));
  }
}

bool merges_copies(const MeshInputs &inputs)
{
  return has_clusters(chosen_method(inputs.options)) &&
         Interpolant(inputs.options, BasisFunction::Auto).function == BasisFunction::Auto;
}

void report_far_sites(const MeshInputs &inputs)
{
  if (inputs.is_inner || !inputs.report.far_sites || inputs.report.far_sites->empty()) {
    return;
  }
  std::vector<std::int64_t> &far = *inputs.report.far_sites;
  for (std::int64_t &site : far) {
    site = inputs.site_side.number(site);
  }
  if (!std::is_sorted(far.begin(), far.end())) { // a subset may have any order
    std::sort(far.begin(), far.end());
  }
  warn(inputs.report, fmt::format("{} {} of the {}, the first being {} {}, lie far from every vertex of the {}. "
                                  "Check that the meshes overlap and have the same unit.",
                                  far.size(), inputs.site_side.plural(), inputs.site_label, inputs.site_side.noun(),
                                  far[0], inputs.centre_label));
}

} // namespace rbfmap
