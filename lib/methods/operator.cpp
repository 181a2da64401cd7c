#include "methods/operator.hpp"

#include "base/failure.hpp"
#include "runtime/storage.hpp"

#include <algorithm>

namespace rbfmap
{

std::unique_ptr<Operator> make_operator(Problem &problem)
{
  switch (problem.report.method) {
  case Method::NearestNeighbor:
    return make_nearest_neighbor(problem);
  case Method::GlobalDirect:
    return make_global_direct(problem);
  case Method::GlobalIterative:
    return make_global_iterative(problem);
  case Method::Local:
    return make_local_stencils(problem);
  default:
    return make_partition_of_unity(problem);
  }
}

void require_memory(const Problem &problem, double bytes, std::string_view remedy)
{
  if (bytes < surely_free) {
    return;
  }
  if (const auto available = static_cast<double>(problem.backend.available_memory()); bytes > available) {
    fail(ErrorCode::OutOfMemory,
         "{} needs {} for the {} distinct vertices of the {} and the {} of the {}, but the {} executor has {} free. {}",
         to_string(problem.report.method), format_bytes(bytes), problem.centres.size(), problem.centre_mesh.label(),
         problem.sites.size(), problem.site_mesh.label(), to_string(problem.backend.kind()), format_bytes(available),
         remedy);
  }
}

PointBuffer copy_points(Backend &backend, Points points, const Buffer<Vertex> &indices)
{
  PointBuffer result(backend, points.size);
  for (int axis = 0; axis < 3; ++axis) {
    if (indices.empty()) {
      backend.copy(result.mutable_view().axis(axis), points.axis(axis), points.size * sizeof(double));
    } else {
      backend.fields().gather(indices, points.axis(axis), result.mutable_view().axis(axis), 1);
    }
  }
  return result;
}

void progress(const Options &options, double fraction, std::string_view stage)
{
  if (options.poll) {
    options.poll();
  }
  if (options.log) {
    options.log({LogLevel::Progress, stage, fraction});
  }
}

void warn_of_flat_mesh(Report &report, const Side &centres, const Side &sites, double gap)
{
  warn(report, fmt::format("The {} is flat, or thinner than its gap of about {:.2g} to the {}. Fields are taken as "
                           "constant across that gap, and a conservative mapping loses the moment of that lever.",
                           centres.label(), gap, sites.label()));
}

void warn(Report &report, std::string message)
{
  if (std::find(report.warnings.begin(), report.warnings.end(), message) == report.warnings.end()) {
    report.warnings.push_back(std::move(message));
  }
}

} // namespace rbfmap
