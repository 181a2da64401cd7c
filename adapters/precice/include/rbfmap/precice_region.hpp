#pragma once

// A part of <rbfmap/precice.hpp>, and not for programs to use.

#include <rbfmap/mapping.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace rbfmap::detail
{

/// Stands for `weight` vertices of one rank.
struct RegionSample {
  std::array<double, 3> point{};
  double weight = 0;
};

constexpr std::size_t region_samples = 64; ///< per rank

/// Passes over what is invalid in the mesh, which the mapping reports later.
inline std::array<RegionSample, region_samples> sample_vertices(const Mesh &mesh, int dimensions)
{
  std::array<RegionSample, region_samples> samples{};
  const std::size_t vertices = mesh.dimensions == dimensions ? mesh.coordinates.size() / dimensions : 0;
  const std::size_t count = mesh.subset ? mesh.subset->size() : vertices;
  for (std::size_t i = 0; i < region_samples && count > 0; ++i) {
    // Unlike a stride, steps of the golden ratio do not fall in with the rows of a grid.
    const double fraction = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1.0);
    const auto pick = static_cast<std::size_t>(fraction * static_cast<double>(count));
    const std::size_t vertex = mesh.subset ? static_cast<std::size_t>((*mesh.subset)[pick]) : pick;
    if (vertex < vertices) {
      const auto point = mesh.coordinates.subspan(vertex * dimensions, dimensions);
      if (std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) {
        std::ranges::copy(point, samples[i].point.begin());
        samples[i].weight = static_cast<double>(count);
      }
    }
  }
  return samples;
}

inline std::size_t widest_axis(std::span<const RegionSample> samples)
{
  std::array<double, 3> widths{};
  for (std::size_t axis = 0; axis < widths.size() && !samples.empty(); ++axis) {
    const auto [low, high] = std::ranges::minmax(samples, {}, [&](const RegionSample &s) { return s.point[axis]; });
    widths[axis] = high.point[axis] - low.point[axis];
  }
  return static_cast<std::size_t>(std::ranges::max_element(widths) - widths.begin());
}

/// The coordinate below which about that share of the weight lies, or `otherwise` if there are no samples.
inline double quantile(std::span<RegionSample> samples, std::size_t axis, double share, double otherwise)
{
  std::ranges::sort(samples, {}, [&](const RegionSample &s) { return s.point[axis]; });
  double left = 0;
  for (const RegionSample &sample : samples) {
    left += share * sample.weight;
  }
  for (const RegionSample &sample : samples) {
    left -= sample.weight;
    if (left < 0) {
      return sample.point[axis];
    }
  }
  return otherwise;
}

/// A rank's box, as preCICE takes it, given the samples of all ranks in their order. The boxes tile all of space, since
/// preCICE drops the vertices outside them with only a warning, and no box around the solver's mesh is sure to hold
/// every vertex that a mapping needs. Each holds about as many of the solver's vertices, if possible the rank's own.
inline std::vector<double> access_region(std::vector<RegionSample> samples, int rank, int dimensions)
{
  // No coordinate may lie farther out, and preCICE can still take the box's sides and area without overflow.
  constexpr double far = 1e100;
  std::vector<double> region;
  for (int axis = 0; axis < dimensions; ++axis) {
    region.insert(region.end(), {-far, far});
  }
  std::vector<int> group(samples.size() / region_samples);
  std::iota(group.begin(), group.end(), 0);
  std::vector<std::array<double, 3>> centres(group.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      centres[i / region_samples][axis] += samples[i].point[axis] / region_samples;
    }
  }
  std::erase_if(samples, [](const RegionSample &s) { return s.weight == 0; });

  while (group.size() > 1) {
    const std::size_t axis = widest_axis(samples);
    double &low = region[2 * axis];
    double &high = region[2 * axis + 1];
    const auto middle = group.begin() + std::ssize(group) / 2;
    const double share = static_cast<double>(middle - group.begin()) / static_cast<double>(group.size());
    const double cut = quantile(samples, axis, share, std::clamp(0.0, low, high));
    std::ranges::sort(group, {}, [&](int member) { return centres[member][axis]; });
    const bool below = std::find(group.begin(), middle, rank) != middle;
    if (below) {
      // preCICE's boxes include their faces. One cannot be empty, so it shares a face if the cut is at `low`.
      high = std::nextafter(cut, low);
      group.erase(middle, group.end());
    } else {
      low = cut;
      group.erase(group.begin(), middle);
    }
    std::erase_if(samples, [&](const RegionSample &s) { return (s.point[axis] < cut) != below; });
  }
  return region;
}

} // namespace rbfmap::detail
