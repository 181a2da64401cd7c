#include "methods/operator.hpp"

#include "base/failure.hpp"
#include "runtime/storage.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

template <std::size_t Row = 1>
MethodCode code_of(Method method)
{
  if constexpr (Row + 1 < std::size(methods)) {
    if (method != static_cast<Method>(Row)) {
      return code_of<Row + 1>(method);
    }
  }
  return method_code<static_cast<Method>(Row)>();
}

} // namespace

std::unique_ptr<Operator> make_operator(MethodInputs &inputs)
{
  return code_of(inputs.report.method).make(inputs);
}

bool keeps_clusters(const Options &options, Index vertices)
{
  // Smaller meshes would gain a few milliseconds on a GPU, and lose results that are independent of their past.
  constexpr Index fewest = 100000;
  return chosen_method(options) == Method::PumDirect && options.keep_clusters.value_or(vertices >= fewest);
}

int neighborhood(const Options &options)
{
  return code_of(chosen_method(options)).neighborhood(options);
}

void require_memory(const MethodInputs &inputs, double bytes, std::string_view remedy)
{
  if (bytes < surely_free) {
    return;
  }
  if (const auto available = static_cast<double>(inputs.backend.available_memory()); bytes > available) {
    fail(ErrorCode::OutOfMemory,
         "{} needs {} for the {} distinct vertices of the {} and the {} of the {}, but the {} executor has {} free. {}",
         to_string(inputs.report.method), format_bytes(bytes), inputs.centres.size(), inputs.centre_label,
         inputs.sites.size(), inputs.site_label, to_string(inputs.backend.kind()), format_bytes(available), remedy);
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

void warn_of_flat_mesh(const SetupContext &context, double gap)
{
  warn(
      context.report,
      fmt::format("The {0} is flat, or too thin to give a slope towards the {1}, which lies about {2:.2g} off it. "
                  "Fields are taken as constant in that direction. A total force is kept, but not its moment about the "
                  "plane of the {0}.",
                  context.centre_label, context.site_label, gap));
}

void warn(Report &report, std::string message)
{
  if (std::find(report.warnings.begin(), report.warnings.end(), message) == report.warnings.end()) {
    report.warnings.push_back(std::move(message));
  }
}

} // namespace rbfmap
