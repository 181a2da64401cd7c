// The gradient, from differences of the method's own interpolant. The automatic function gives each point the value at
// its foot, so mapping the coordinates tells along which directions the centres extend.
//
// That function is differentiated at the centres, and the slopes are then mapped. Anywhere else, the error along a
// boundary layer's long cells would be divided by their height. At a centre all interpolants agree, so the step can be
// tiny. Other functions are differentiated at the sites, with a step that bridges the jumps between stencils or between
// the boxes of a fast sum.

#include "basis/interpolant.hpp"
#include "mapping/choice.hpp"
#include "mapping/slope_kernels.hpp"
#include "mapping/steps.hpp"

namespace rbfmap
{
namespace
{

class Gradient final : public MeshOperator
{
public:
  Gradient(const MeshInputs &inputs, MeshOperator &before) : backend_(inputs.backend), options_(inputs.options)
  {
    // Differences over short steps would magnify the rounding of narrow blocks.
    options_.precision = Precision::Double;
    options_.keep_clusters = false;
    const Options &options = options_;
    const bool uses_feet =
        has_clusters(inputs.report.method) && Interpolant(options, BasisFunction::Auto).function == BasisFunction::Auto;
    const int dimensions = inputs.site_side.dimensions();
    if (uses_feet && !options.non_negative) {
      differences_ = {dimensions, 2, 0x1p-8, inputs.centre_side.size()};
      to_sites_ = &before;
    } else {
      differences_ = {dimensions, 4, 0.2, inputs.site_side.size()};
    }
    const auto [vertices, sites] = before.reusable()->copy_meshes();
    const Buffer<double> coordinates = backend_.slopes().interleave(vertices.view(), dimensions);
    std::optional<Centres> centres;
    if (vertices.size() > 0) {
      centres.emplace(backend_, coordinates.data(), vertices.size(), dimensions, std::array<bool, 3>{}, true);
    }
    const Tree none;
    const Tree &tree = centres ? centres->tree() : none;
    const bool is_full = is_global(inputs.report.method) && fills_volume(inputs, tree, sites.view());
    const Buffer<double> probes = place_probes(inputs, before, tree, vertices.view(), sites.view());
    centres.reset();

    const auto fit = [&](MeshOperator &to_feet) {
      to_feet.apply(coordinates.data(), at_probes(dimensions), dimensions);
      backend_.slopes().fit(at_probes(dimensions), uses_feet, differences_);
    };
    if (!uses_feet && !is_full) {
      const Options automatic{.execution_mode = ExecutionMode::MinimalMemory, .communicator = options.communicator};
      Report report{.method = Method::PumDirect};
      const MeshInputs of_feet{{backend_, automatic, report, inputs.centre_label, inputs.site_label},
                               inputs.centre_side,
                               inputs.site_side,
                               {},
                               inputs.processes};
      Side from(backend_, coordinates.data(), vertices.size(), inputs.centre_side);
      Side to(backend_, probes.data(), differences_.probes(), inputs.site_side);
      fit(*make_method(of_feet, from, to, nullptr));
    }
    probe_side_.emplace(backend_, probes.data(), differences_.probes(), inputs.site_side);
    const MeshInputs of_probes{{backend_, options_, inputs.report, inputs.centre_label, inputs.site_label},
                               inputs.centre_side,
                               inputs.site_side,
                               {},
                               inputs.processes};
    method_ = make_method(of_probes, inputs.centre_side, *probe_side_, before.reusable());
    if (uses_feet) {
      fit(*method_);
    }
  }

  void apply(const double *at_vertices, double *slopes, int components) override
  {
    method_->apply(at_vertices, at_probes(components), components);
    const int results = components * differences_.dimensions;
    double *found = to_sites_ != nullptr ? at_vertices_.reserve(backend_, differences_.points * results) : slopes;
    backend_.slopes().differentiate(differences_, at_probes(components), found, components);
    if (to_sites_ != nullptr) {
      to_sites_->apply(found, slopes, results);
    }
  }

  void apply_transposed(const double * /*slopes*/, double * /*at_vertices*/, int /*components*/) override
  {
    throw Error(ErrorCode::Internal, "A gradient has no transpose.");
  }

private:
  static std::unique_ptr<MeshOperator> make_method(const MeshInputs &like, Side &centres, Side &sites,
                                                   const MeshOperator *before)
  {
    MeshInputs inputs{like, centres, sites, {}, like.processes, before == nullptr, true, true};
    inputs.crosses_gap = false;
    return like.processes.make_method(inputs, before);
  }

  /// Steps follow the centres' spacing, which reaches the sites like any field.
  Buffer<double> place_probes(const MeshInputs &inputs, MeshOperator &before, const Tree &tree, Points vertices,
                              Points sites)
  {
    const double extent = inputs.processes.largest(tree.size() > 0 ? std::sqrt(tree.bounds().squared_diagonal()) : 0);
    Buffer<double> logarithms(backend_, vertices.size);
    const Box range =
        backend_.slopes().take_logarithms(tree.size() > 0 ? backend_.trees().survey(tree, vertices) : Buffer<Nearby>(),
                                          extent > 0 ? extent : 1, logarithms.data());
    if (to_sites_ != nullptr) {
      differences_.steps = std::move(logarithms);
    } else {
      before.apply(logarithms.data(), differences_.steps.reserve(backend_, sites.size), 1);
    }
    const double least = -inputs.processes.largest(-range.low.x);
    return backend_.slopes().place_probes(to_sites_ != nullptr ? vertices : sites, least,
                                          inputs.processes.largest(range.high.x), differences_);
  }

  double *at_probes(int components) { return at_probes_.reserve(backend_, differences_.probes() * components); }

  Backend &backend_;
  Options options_;
  Differences differences_;
  std::optional<Side> probe_side_;
  std::unique_ptr<MeshOperator> method_;
  MeshOperator *to_sites_ = nullptr; ///< if the differences are taken at the vertices
  Buffer<double> at_probes_;
  Buffer<double> at_vertices_;
};

} // namespace

std::unique_ptr<MeshOperator> make_gradient(const MeshInputs &inputs, MeshOperator &before)
{
  return std::make_unique<Gradient>(inputs, before);
}

} // namespace rbfmap
