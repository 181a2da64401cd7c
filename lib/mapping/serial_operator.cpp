// Both meshes are whole, on this process.

#include "mapping/choice.hpp"
#include "mapping/limit_kernels.hpp"
#include "methods/gap_term.hpp"
#include "options/kinds.hpp"

namespace rbfmap
{
namespace
{

/// The distinct vertices of the mesh that is interpolated on, and what the method has derived from them alone.
struct MergedCentres {
  std::optional<Centres> centres; ///< empty if the mesh is
  std::array<std::shared_ptr<CentreCache>, 2> caches;

  std::shared_ptr<CentreCache> &cache(Method method) { return caches[is_global(method) ? 1 : 0]; }
};

class SerialOperator final : public MeshOperator
{
public:
  SerialOperator(const MeshInputs &inputs, const SerialOperator *before)
      : backend_(inputs.backend), options_(inputs.options), centre_side_(inputs.centre_side),
        site_side_(inputs.site_side), method_(inputs.report.method), two_valued_(inputs.notices.two_valued),
        merged_(inputs.has_new_centres ? merge_centres(inputs, before) : before->merged_)
  {
    const std::optional<Centres> &centres = merged_->centres;
    inputs.report.merged_vertices = centres ? centres->merged() : 0;
    PointBuffer sites;
    if (inputs.has_new_sites) {
      sites = backend_.fields().load_points(site_side_.coordinates(), site_side_.size(), site_side_.dimensions(),
                                            options_.dead_axes);
      inputs.site_side.release();
    } else if (before->operator_) {
      sites = before->operator_->copy_sites();
    }
    if (site_side_.size() > 0) {
      check_meshes(inputs, centre_side_.size(), site_side_.size(), centres ? centres->extent() : 0);
      const Box bounds = centres->tree().bounds();
      check_units(inputs, bounds, backend_.fields().find_bounds(sites.view()));
      choose_method(inputs, centres->tree(), sites.view());
      method_ = inputs.report.method;
      MethodInputs of_method{inputs, *centres, std::move(sites), merged_->cache(method_)};
      of_method.numbers = centre_side_.numbers();
      of_method.may_be_replaced = keeps(inputs);
      if (keeps(inputs) && before != nullptr && before->method_ == method_) {
        of_method.replaced = before->operator_.get();
        of_method.has_same_centres = !inputs.has_new_centres || centres->has_kept_order();
      }
      operator_ = make_operator(of_method);
      report_far_sites(inputs);
      if (has_clusters(method_) && inputs.crosses_gap) {
        gap_term_.emplace(inputs, bounds, centres->points(), operator_->copy_sites(),
                          [&](const double *from, double *to) { operator_->apply(from, to, 1); });
      }
      if (options_.constraint == Constraint::Conservative) {
        operator_->expect_transposes();
      }
    }
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    if (operator_) {
      const double *values = collect(at_vertices, components);
      if (merged_->centres->merged() > 0 && two_valued_.fault != nullptr) {
        backend_.limits().compare_merged(merged_->centres->centre_of(), at_vertices, values, components, workspace_,
                                         two_valued_);
      }
      apply(*operator_, gap_term_, values, at_sites, components);
    }
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    if (!operator_) {
      return backend_.zero(at_vertices, centre_side_.size() * components * sizeof(double));
    }
    operator_->apply_transposed(at_sites, at_centres(components), components);
    if (gap_term_) {
      gap_term_->read(at_sites, components, true);
      gap_term_->add(at_centres(components), components, true);
    }
    merged_->centres->distribute(at_centres(components), at_vertices, components);
  }

  void find_ranges(const double *input, double *ranges, int components) override
  {
    const bool of_loads = options_.constraint == Constraint::Conservative;
    if (!operator_) {
      backend_.zero(ranges, of_loads ? 2 * centre_side_.size() * components * sizeof(double) : 0);
    } else if (of_loads) {
      operator_->ranges->find_for_loads(input, at_centres(2 * components), components);
      merged_->centres->distribute(at_centres(2 * components), ranges, 2 * components);
    } else {
      operator_->ranges->find(collect(input, components), ranges, components);
    }
  }

  void cross_validate(const double *at_vertices, double *errors, int components) override
  {
    std::optional<Polling> polling(std::in_place, backend_, options_);
    const Centres &centres = *merged_->centres;
    Report own{.method = method_};
    std::shared_ptr<CentreCache> cache = merged_->cache(method_);
    const SetupContext context{backend_, options_, own, centre_side_.label(), centre_side_.label()};
    MethodInputs of_method{context, centres, copy_points(backend_, centres.points()), cache};
    of_method.numbers = centre_side_.numbers();
    const Buffer<double> found(backend_, centres.size() * components);
    if (is_global(method_)) {
      cross_validate_global(of_method)->find_errors(collect(at_vertices, components), found.data(), components);
    } else {
      // With the centres' own values added, the errors are a map from the centres to themselves.
      const auto method = cross_validate_partition_of_unity(of_method);
      std::optional<GapTerm> term(std::in_place, context, centres.tree().bounds(), centres.points(),
                                  copy_points(backend_, centres.points()), [&](const double *from, double *to) {
                                    method->apply(from, to, 1);
                                    backend_.gaps().add(1, from, centres.size(), to);
                                  });
      apply(*method, term, collect(at_vertices, components), found.data(), components);
    }
    polling.reset();
    centres.spread(found.data(), errors, components);
  }

  [[nodiscard]] std::array<PointBuffer, 2> copy_meshes() const override
  {
    const std::optional<Centres> &centres = merged_->centres;
    PointBuffer vertices(backend_, centre_side_.size());
    for (int axis = 0; axis < 3 && centres; ++axis) {
      centres->spread(centres->points().axis(axis), vertices.mutable_view().axis(axis), 1);
    }
    return {std::move(vertices), operator_ ? operator_->copy_sites() : PointBuffer()};
  }

  [[nodiscard]] const MeshOperator *reusable() const override { return this; }

  void restore() const override
  {
    if (operator_) {
      operator_->restore();
    }
  }

  [[nodiscard]] int factor_width() const override { return gap_term_ && gap_term_->is_active() ? 3 : 0; }

  std::vector<Entry> list_entries(MatrixPart part) override
  {
    std::vector<Entry> entries;
    if (!operator_ || (part != MatrixPart::Sparse && factor_width() == 0)) {
      return entries;
    }
    const auto [offsets, members] = merged_->centres->read_members();
    const auto share = [&, &offsets = offsets, &members = members](Index row, Index centre, double value) {
      for (Vertex k = offsets[centre]; k < offsets[centre + 1] && value != 0; ++k) {
        entries.push_back({row, members[k], value / (offsets[centre + 1] - offsets[centre])});
      }
    };
    if (part == MatrixPart::Sparse) {
      operator_->list_entries(share);
      return entries;
    }
    const std::vector<double> factor = part == MatrixPart::Left ? gap_term_->site_factor() : gap_term_->centre_factor();
    const Index count = std::ssize(factor) / 3;
    for (Index i = 0; i < 3 * count; ++i) {
      part == MatrixPart::Left ? entries.push_back({i % count, i / count, factor[i]})
                               : share(i / count, i % count, factor[i]);
    }
    return entries;
  }

private:
  static bool keeps(const MeshInputs &inputs)
  {
    return inputs.is_lasting && keeps_clusters(inputs.options, inputs.centre_side.size() + inputs.site_side.size());
  }

  static std::shared_ptr<MergedCentres> merge_centres(const MeshInputs &inputs, const SerialOperator *before)
  {
    const bool follows = keeps(inputs) && before != nullptr && before->merged_->centres;
    auto merged = std::make_shared<MergedCentres>();
    Side &side = inputs.centre_side;
    if (side.size() > 0) {
      merged->centres.emplace(inputs.backend, side.coordinates(), side.size(), side.dimensions(),
                              inputs.options.dead_axes, merges_copies(inputs),
                              follows ? &*before->merged_->centres : nullptr);
    }
    side.release();
    return merged;
  }

  static void apply(Operator &method, std::optional<GapTerm> &term, const double *values, double *at_sites,
                    int components)
  {
    method.apply(values, at_sites, components);
    if (term) {
      term->read(values, components, false);
      term->add(at_sites, components, false);
    }
  }

  double *at_centres(int components) { return at_centres_.reserve(backend_, merged_->centres->size() * components); }

  const double *collect(const double *at_vertices, int components)
  {
    merged_->centres->collect(at_vertices, at_centres(components), components);
    return at_centres_.data();
  }

  Backend &backend_;
  const Options &options_;
  Side &centre_side_;
  Side &site_side_;
  Method method_;
  FaultSink two_valued_;
  std::shared_ptr<MergedCentres> merged_;
  std::unique_ptr<Operator> operator_; ///< null without sites
  std::optional<GapTerm> gap_term_;
  Buffer<double> at_centres_;
  Buffer<double> workspace_;
};

} // namespace

std::unique_ptr<MeshOperator> make_serial_operator(const MeshInputs &inputs, const MeshOperator *before)
{
  return std::make_unique<SerialOperator>(inputs, static_cast<const SerialOperator *>(before));
}

} // namespace rbfmap
