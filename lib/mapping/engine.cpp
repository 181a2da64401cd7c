#include "mapping/engine.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace rbfmap
{

void check_meshes(const Setting &setting, Index centres, Index sites, double extent)
{
  // Squared distances, and the squares of their round-off, do not underflow.
  constexpr double smallest_extent = 1e-100;
  const bool conservative = setting.options.constraint == Constraint::Conservative;
  if (centres == 0) {
    fail(ErrorCode::InvalidInput, "The {} is empty, so the {} vertices of the {} have {}. Give it a vertex.",
         setting.centre_side.label(), sites, setting.site_side.label(),
         conservative ? "nowhere to put their loads" : "no values to take");
  }
  if (extent > 0 && extent < smallest_extent) {
    fail(ErrorCode::InvalidInput, "The {} is {:g} wide, and the limit is {:g}. Give its coordinates in a smaller unit.",
         setting.centre_side.label(), extent, smallest_extent);
  }
  if (conservative && setting.options.polynomial == Polynomial::Off) {
    warn(setting.report, "A conservative mapping with \"polynomial: off\" does not conserve the sum. Set polynomial to "
                         "separate or on.");
  }
}

void report_far_sites(const Setting &setting)
{
  if (!setting.report.far_sites || setting.report.far_sites->empty()) {
    return;
  }
  std::vector<std::int64_t> &far = *setting.report.far_sites;
  for (std::int64_t &site : far) {
    site = setting.site_side.vertex(site);
  }
  std::sort(far.begin(), far.end());
  warn(setting.report,
       fmt::format("{} vertices of the {}, the first being vertex {}, lie far from every vertex of the {}. "
                   "Check that the meshes overlap and have the same unit.",
                   far.size(), setting.site_side.label(), far[0], setting.centre_side.label()));
}

} // namespace rbfmap
