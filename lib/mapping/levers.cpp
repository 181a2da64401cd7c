// The option `offsets`.

#include "base/failure.hpp"
#include "mapping/groups.hpp"
#include "mapping/lever_kernels.hpp"

namespace rbfmap
{
namespace
{

class Levered final : public MeshOperator
{
public:
  Levered(const MeshInputs &inputs, const Membership &groups)
      : backend_(inputs.backend), levers_{inputs.site_side.dimensions(), {}, 0, {}, {}}
  {
    const int dimensions = levers_.dimensions;
    const double *sites = inputs.site_side.coordinates();
    const auto find_feet = [&](Index count) {
      Buffer<double> feet(backend_, count * dimensions);
      method_->apply(inputs.centre_side.coordinates(), feet.data(), dimensions);
      return feet;
    };
    method_ = make_grouped(inputs, groups, sites);
    const double longest = inputs.processes.largest(
        backend_.levers().find_arms(sites, find_feet(groups.sites.size()).data(), groups.sites, levers_));
    const double extent = std::sqrt(find_bounds(inputs, inputs.centre_side).squared_diagonal());
    Report &report = inputs.report;
    report.far_sites.reset();
    report.largest_gap = longest;
    if (extent > 0 && longest > extent) {
      warn(report,
           fmt::format(
               "Some vertices of the {} lie farther from the {} than that is long. Check the positions of both meshes.",
               inputs.site_label, inputs.centre_label));
    }
    if (inputs.options.offsets == Offsets::RigidWithRotations) {
      // A sweep adds to the model's displacements, and a moment acts on the model. So both are in its unit.
      auto *arms = reinterpret_cast<double *>(levers_.arms.data());
      backend_.fields().multiply(
          1 / (inputs.is_conservative() ? inputs.options.target_scale : inputs.options.source_scale), arms,
          3 * levers_.arms.size(), arms);
      width_ = 3 * dimensions - 3;
      return;
    }

    // What the method has to say about the probes is no news of the meshes.
    Report kept = report;
    method_.reset();
    const Buffer<double> probes = backend_.levers().place_probes(sites, levers_);
    method_ = make_grouped(inputs, groups, probes.data(), levers_.probes);
    const double untold =
        inputs.processes.largest(backend_.levers().fit(find_feet(probes.size() / dimensions).data(), levers_));
    report = std::move(kept);
    width_ = dimensions;
    constexpr double single_precision = 1e-5;
    if (untold > single_precision * extent) {
      warn(report, fmt::format("The displacements of the {0} cannot tell every rotation, as a beam's cannot tell its "
                               "twist. Vertices of the {1} up to "
                               "{2:.2g} from it miss such a rotation, and their loads lose that moment. Use \"offsets: "
                               "rigid-with-rotations\".",
                               inputs.centre_label, inputs.site_label, untold));
    }
  }

  void apply(const double *at_vertices, double *at_sites, int /*components*/) override
  {
    method_->apply(at_vertices, at_feet(), width_);
    backend_.levers().apply(levers_, at_feet(), at_sites);
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int /*components*/) override
  {
    backend_.levers().apply_transposed(levers_, at_sites, at_feet());
    method_->apply_transposed(at_feet(), at_vertices, width_);
  }

private:
  double *at_feet() { return at_feet_.reserve(backend_, levers_.arms.size() * max(levers_.probes, 1) * width_); }

  Backend &backend_;
  Levers levers_;
  std::unique_ptr<MeshOperator> method_;
  int width_ = 0; ///< the components that the method maps
  Buffer<double> at_feet_;
};

} // namespace

std::unique_ptr<MeshOperator> make_levered(const MeshInputs &inputs, const Membership &groups)
{
  MeshInputs quiet = inputs;
  quiet.notices.two_valued = {}; // coordinates are mapped too
  return std::make_unique<Levered>(quiet, groups);
}

} // namespace rbfmap
