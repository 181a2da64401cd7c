#include "mapping/operator.hpp"

#include "base/text.hpp"
#include "solvers/storage.hpp"

#include <algorithm>

namespace rbfmap
{

void require_memory(const Problem &problem, double bytes, std::string_view remedy)
{
  if (bytes < surely_free) {
    return;
  }
  if (const auto available = static_cast<double>(problem.backend.available_memory()); bytes > available) {
    fail(ErrorCode::OutOfMemory,
         "{} needs {} for the {} distinct vertices of the {} and the {} of the {}, but the {} executor has {} free. {}",
         to_string(problem.report.method), format_bytes(bytes), problem.centres.size(), problem.centre_mesh,
         problem.sites.size(), problem.site_mesh, to_string(problem.backend.kind()), format_bytes(available), remedy);
  }
}

void warn(Report &report, std::string message)
{
  if (std::find(report.warnings.begin(), report.warnings.end(), message) == report.warnings.end()) {
    report.warnings.push_back(std::move(message));
  }
}

} // namespace rbfmap
