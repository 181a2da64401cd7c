// Decides which vertices exchange data, for `two-sided` and `max-distance`.

#include "base/failure.hpp"
#include "mapping/groups.hpp"

namespace rbfmap
{
namespace
{

Membership find_sides(const MeshInputs &inputs)
{
  const int space = inputs.centre_side.dimensions();
  const auto surface_of = [&](const Side &side) {
    const Elements all = require_cells(side, "two-sided");
    if (all.dimension < space - 1) {
      fail(ErrorCode::InvalidInput,
           "The {} has only lines, which have no sides in 3D. Give it faces, or remove two-sided.", side.label());
    }
    return side.cells()->choose(all, space - 1);
  };
  const Elements centres = surface_of(inputs.centre_side);
  const Elements sites = surface_of(inputs.site_side);
  Facets facets = inputs.centre_side.cells()->form_facets(centres);
  const int sign = relative_facing(inputs.backend, facets, inputs.site_side.cells()->form_facets(sites));
  inputs.backend.facets().prepare_search(facets);
  Index unmatched = -1;
  Membership groups =
      inputs.backend.selections().find_sides(centres, facets, sites, inputs.site_side.coordinates(), sign, unmatched);
  if (unmatched >= 0) {
    fail(ErrorCode::InvalidInput,
         "With two-sided, no side of the {} faces as {} {} of the {} does. Reverse the order of the vertices in one "
         "mesh's cells, or remove two-sided.",
         inputs.centre_label, inputs.site_side.noun(), inputs.site_side.number(unmatched), inputs.site_label);
  }
  // Each part takes a set-up of its own, of a few milliseconds on a GPU. Single cells would give no interpolant.
  constexpr Index most_parts = 5000;
  if (groups.count > most_parts || (groups.count > 100 && 2 * groups.count > centres.size())) {
    fail(ErrorCode::InvalidInput,
         "With two-sided, the {} falls into {} parts, which is too many. Let the cells of each side share their "
         "vertices, or map it in pieces.",
         inputs.centre_label, groups.count);
  }
  return groups;
}

/// Marks the values of one side that lie near the other's cells, or else its vertices.
void mark_near(const MeshInputs &inputs, Side &side, const Buffer<Vertex> &near, Side &other, Vertex *near_others)
{
  Backend &backend = inputs.backend;
  const Options &options = inputs.options;
  const bool has_cells = other.cells() != nullptr && options.dead_axes == std::array<bool, 3>{};
  if (const Elements all = has_cells ? other.cells()->split(true) : Elements(); all.size() > 0) {
    const Elements elements = backend.cells().of_dimension(all, all.dimension);
    Facets facets = other.cells()->form_facets(elements, false);
    backend.facets().prepare_search(facets);
    backend.facets().mark_near(elements, facets, side.coordinates(), *options.max_distance, near, near_others);
  } else if (inputs.processes.sum(static_cast<double>(other.size())) > 0) {
    const Options nearest{
        .method = Method::NearestNeighbor, .dead_axes = options.dead_axes, .communicator = options.communicator};
    Report report{.method = Method::NearestNeighbor};
    const Buffer<double> feet(backend, side.size() * side.dimensions());
    make_inner_method({{backend, nearest, report, other.label(), side.label()}, other, side, {}, inputs.processes},
                      other.coordinates(), other.size(), side.coordinates(), side.size())
        ->apply(other.coordinates(), feet.data(), side.dimensions());
    backend.selections().mark_near(side.coordinates(), feet.data(), side.dimensions(), options.dead_axes,
                                   *options.max_distance, near);
  }
}

/// Returns a 1 or 0 for each value of the source, and for each of the target.
std::array<Buffer<double>, 2> leave_out_far(const MeshInputs &inputs, const Membership &groups)
{
  // The vertices of a cell that a site lies near take part, however large that cell is.
  Backend &backend = inputs.backend;
  const auto near_centres = Buffer<Vertex>::zeros(backend, inputs.centre_side.size());
  const auto near_sites = Buffer<Vertex>::zeros(backend, inputs.site_side.size());
  mark_near(inputs, inputs.site_side, near_sites, inputs.centre_side, near_centres.data());
  mark_near(inputs, inputs.centre_side, near_centres, inputs.site_side, nullptr);
  const auto count = [&](Index own) {
    return static_cast<std::int64_t>(inputs.processes.sum(static_cast<double>(own)));
  };
  const std::int64_t centres = count(backend.selections().keep_near(near_centres, groups.centres));
  const std::int64_t sites = count(backend.selections().keep_near(near_sites, groups.sites));
  Report &report = inputs.report;
  report.source_left_out = inputs.is_conservative() ? sites : centres;
  report.target_left_out = inputs.is_conservative() ? centres : sites;
  if (sites > 0 && sites == count(inputs.site_side.size())) {
    warn(report, fmt::format("All of the {} lies beyond max-distance from the {}, so nothing is mapped. Raise it, or "
                             "check the positions of both meshes.",
                             inputs.site_label, inputs.centre_label));
  } else if (sites > 0 && inputs.is_conservative()) {
    warn(report, fmt::format("{} {} of the {} lie beyond max-distance, so their loads reach no target. The report "
                             "gives these as lost_total.",
                             sites, inputs.site_side.plural(), inputs.site_label));
  }
  return {backend.selections().find_reached(inputs.is_conservative() ? near_sites : near_centres),
          backend.selections().find_reached(inputs.is_conservative() ? near_centres : near_sites)};
}

class Selective final : public Step
{
public:
  Selective(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner, Buffer<double> flags)
      : Step(inputs, std::move(inner)), reached_(std::move(flags))
  {
  }

  [[nodiscard]] const Buffer<double> *reached() const override { return &reached_; }

private:
  void map(const double *input, double *output, int components) override { map_inner(input, output, components); }

  Buffer<double> reached_;
};

} // namespace

std::unique_ptr<MeshOperator> make_selective(const MeshInputs &inputs, Accounts &accounts)
{
  const Options &options = inputs.options;
  SelectionKernels &kernels = inputs.backend.selections();
  const auto all = [&](const Side &side) { return Buffer<Vertex>::zeros(inputs.backend, side.size()); };
  const Membership groups =
      options.two_sided ? find_sides(inputs) : Membership{1, 1, all(inputs.centre_side), all(inputs.site_side)};
  auto [in_source, in_target] = options.max_distance ? leave_out_far(inputs, groups) : std::array<Buffer<double>, 2>();
  std::unique_ptr<MeshOperator> method = options.offsets != Offsets::Constant
                                             ? make_levered(inputs, groups)
                                             : make_grouped(inputs, groups, inputs.site_side.coordinates());
  if (!options.max_distance) {
    report_far_sites(inputs);
    return method;
  }
  inputs.report.far_sites.reset(); // the caller has said what is far
  if (inputs.is_conservative()) {
    const auto list_loads = [&](const Side &side, const double *reached) {
      return kernels.list_loads(side.coordinates(), side.size(), side.dimensions(), reached);
    };
    accounts = {list_loads(inputs.source(), in_source.data()), list_loads(inputs.target(), nullptr)};
  }
  return std::make_unique<Selective>(inputs, std::move(method), std::move(in_target));
}

} // namespace rbfmap
