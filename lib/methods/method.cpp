#include "methods/method.hpp"

#include "base/failure.hpp"
#include "operators/limit_kernels.hpp"
#include "runtime/storage.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

template <std::size_t Row = 1>
MethodCode find_code(Method method)
{
  if constexpr (Row == std::size(methods)) {
    throw Error(ErrorCode::Internal, "This method does not interpolate.");
  } else if constexpr (static_cast<Method>(Row) == Method::Overlaps ||
                       static_cast<Method>(Row) == Method::ShapeFunctions) {
    return find_code<Row + 1>(method);
  } else {
    return method == static_cast<Method>(Row) ? method_code<static_cast<Method>(Row)>() : find_code<Row + 1>(method);
  }
}

class Merging final : public Operator
{
public:
  Merging(Backend &backend, const Centres &centres, const MapWatch *watch)
      : Operator(backend, {centres.size(), centres.centre_of().size()}), centres_(centres), watch_(watch)
  {
  }

  void apply(const double *at_vertices, double *at_centres, int components) override
  {
    centres_.collect(at_vertices, at_centres, components);
    if (centres_.merged() > 0 && watch_ != nullptr && watch_->two_valued.fault != nullptr) {
      backend_.limits().compare_merged(centres_.centre_of(), at_vertices, at_centres, components, workspace_,
                                       watch_->two_valued);
    }
  }

  void apply_transposed(const double *at_centres, double *at_vertices, int components) override
  {
    centres_.distribute(at_centres, at_vertices, components);
  }

  Entries list_entries() override
  {
    return averaging(backend_, Buffer<Vertex>::copy_of(backend_, centres_.centre_of()), shape.rows)->list_entries();
  }

private:
  const Centres &centres_;
  const MapWatch *watch_;
  Buffer<double> workspace_;
};

} // namespace

MethodCode code_of(Method method)
{
  return find_code(method);
}

OperatorPtr merging(Backend &backend, const Centres &centres, const MapWatch *watch)
{
  return std::make_shared<Merging>(backend, centres, watch);
}

void require_memory(const MethodInputs &inputs, double bytes, std::string_view remedy)
{
  if (bytes < surely_free) {
    return;
  }
  if (const auto available = static_cast<double>(inputs.backend.available_memory()); bytes > available) {
    fail(ErrorCode::OutOfMemory,
         "{} needs {} for the {} distinct vertices of the {} and the {} of the {}, but the {} executor has {} free. {}",
         to_string(inputs.plan.method), format_bytes(bytes), inputs.centres.size(), inputs.centre_label,
         inputs.sites.size(), inputs.site_label, to_string(inputs.backend.kind()), format_bytes(available), remedy);
  }
}

PointBuffer copy_points(Backend &backend, Points points, const Buffer<Vertex> &indices)
{
  PointBuffer result(backend, indices.empty() ? points.size : indices.size());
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

bool is_noticeable(const Context &context, double gap, double extent)
{
  // The value at a site's foot serves unless the meshes fail to meet. Loads lose the moment of the gap, which counts
  // from a thousandth of that which they have over a quarter of the extent.
  return gap > (context.plan.gives_loads ? 2.5e-4 : widest_gap) * extent;
}

void warn_of_distance(const SetupContext &context, double distance)
{
  warn(context.findings, fmt::format("The {} does not meet the {}, but lies about {:.2g} from it. Check the positions "
                                     "and the units of both meshes.",
                                     context.site_label, context.centre_label, distance));
}

void warn_of_flat_mesh(const SetupContext &context, double gap)
{
  warn(
      context.findings,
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
