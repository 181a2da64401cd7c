// Both meshes are whole, on this process.

#include "mapping/mesh_operator.hpp"
#include "methods/gap_term.hpp"
#include "options/kinds.hpp"

#include <Eigen/SparseCore>

namespace rbfmap
{
namespace
{

/// The distinct vertices of the mesh that is interpolated on, and what the method has derived from them alone.
struct MergedCentres {
  std::optional<Centres> centres; ///< empty if the mesh is
  std::shared_ptr<CentreCache> cache;
};

class SerialOperator final : public MeshOperator
{
public:
  SerialOperator(const MeshInputs &inputs, const SerialOperator *before)
      : backend_(inputs.backend), options_(inputs.options), centre_side_(inputs.centre_side),
        site_side_(inputs.site_side), method_(inputs.report.method),
        merged_(inputs.centres != nullptr ? merge_centres(inputs) : before->merged_)
  {
    const std::optional<Centres> &centres = merged_->centres;
    inputs.report.merged_vertices = centres ? centres->merged() : 0;
    PointBuffer sites;
    if (inputs.sites != nullptr) {
      sites = backend_.fields().load_points(inputs.site_side.read_coordinates(*inputs.sites, options_),
                                            site_side_.size(), site_side_.dimensions(), options_.dead_axes);
      inputs.site_side.release();
    } else if (before->operator_) {
      sites = before->operator_->copy_sites();
    }
    if (site_side_.size() > 0) {
      check_meshes(inputs, centre_side_.size(), site_side_.size(), centres ? centres->extent() : 0);
      const Box bounds = centres->tree().bounds();
      check_units(inputs, bounds, backend_.fields().find_bounds(sites.view()));
      MethodInputs of_method{inputs, *centres, std::move(sites), merged_->cache};
      of_method.numbers = centre_side_.numbers();
      operator_ = make_operator(of_method);
      report_far_sites(inputs);
      if (has_clusters(method_)) {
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
      apply(*operator_, gap_term_, at_vertices, at_sites, components);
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

  void cross_validate(const double *at_vertices, double *errors, int components) override
  {
    std::optional<Polling> polling(std::in_place, backend_, options_);
    const Centres &centres = *merged_->centres;
    Report own{.method = method_};
    std::shared_ptr<CentreCache> cache = merged_->cache;
    const SetupContext context{backend_, options_, own, centre_side_.label(), centre_side_.label()};
    MethodInputs of_method{context, centres, copy_points(backend_, centres.points()), cache};
    of_method.numbers = centre_side_.numbers();
    const Buffer<double> found(backend_, centres.size() * components);
    if (is_global(method_)) {
      cross_validate_global_direct(of_method)->find_errors(collect(at_vertices, components), found.data(), components);
    } else {
      // With the centres' own values added, the errors are a map from the centres to themselves.
      const auto method = cross_validate_partition_of_unity(of_method);
      std::optional<GapTerm> term(std::in_place, context, centres.tree().bounds(), centres.points(),
                                  copy_points(backend_, centres.points()), [&](const double *from, double *to) {
                                    method->apply(from, to, 1);
                                    backend_.gaps().add(1, from, centres.size(), to);
                                  });
      apply(*method, term, at_vertices, found.data(), components);
    }
    polling.reset();
    centres.spread(found.data(), errors, components);
  }

  [[nodiscard]] bool has_gap_term() const override { return gap_term_ && gap_term_->is_active(); }

  void export_entries(MatrixPart part, SparseMatrix &matrix) override
  {
    if (!operator_ || (part != MatrixPart::Sparse && !has_gap_term())) {
      return;
    }
    const bool is_transposed = options_.constraint == Constraint::Conservative;
    const auto [offsets, members] = merged_->centres->read_members();
    std::vector<Eigen::Triplet<double, Index>> entries;
    const auto add = [&](Index row, Index column, double value) {
      if (value != 0) {
        entries.emplace_back(is_transposed ? column : row, is_transposed ? row : column, value);
      }
    };
    const auto share = [&, &offsets = offsets, &members = members](Index row, Index centre, double value) {
      for (Vertex k = offsets[centre]; k < offsets[centre + 1]; ++k) {
        add(row, centre_side_.vertex(members[k]), value / (offsets[centre + 1] - offsets[centre]));
      }
    };
    if (part == MatrixPart::Sparse) {
      operator_->list_entries(
          [&](Vertex site, Vertex centre, double value) { share(site_side_.vertex(site), centre, value); });
    } else {
      const bool of_sites = (part == MatrixPart::Left) != is_transposed;
      const std::vector<double> factor = of_sites ? gap_term_->site_factor() : gap_term_->centre_factor();
      const Index count = std::ssize(factor) / 3;
      for (Index i = 0; i < 3 * count; ++i) {
        of_sites ? add(site_side_.vertex(i % count), i / count, factor[i]) : share(i / count, i % count, factor[i]);
      }
    }
    Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> sum(matrix.rows, matrix.columns);
    sum.setFromTriplets(entries.begin(), entries.end());
    matrix.offsets.assign(sum.outerIndexPtr(), sum.outerIndexPtr() + matrix.rows + 1);
    matrix.indices.assign(sum.innerIndexPtr(), sum.innerIndexPtr() + sum.nonZeros());
    matrix.values.assign(sum.valuePtr(), sum.valuePtr() + sum.nonZeros());
  }

private:
  static std::shared_ptr<MergedCentres> merge_centres(const MeshInputs &inputs)
  {
    auto merged = std::make_shared<MergedCentres>();
    Side &side = inputs.centre_side;
    const double *coordinates = side.read_coordinates(*inputs.centres, inputs.options);
    if (side.size() > 0) {
      merged->centres.emplace(inputs.backend, coordinates, side.size(), side.dimensions(), inputs.options.dead_axes,
                              merges_copies(inputs));
    }
    side.release();
    return merged;
  }

  void apply(Operator &method, std::optional<GapTerm> &term, const double *at_vertices, double *at_sites,
             int components)
  {
    const double *values = collect(at_vertices, components);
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
  std::shared_ptr<MergedCentres> merged_;
  std::unique_ptr<Operator> operator_; ///< null without sites
  std::optional<GapTerm> gap_term_;
  Buffer<double> at_centres_;
};

} // namespace

std::unique_ptr<MeshOperator> make_serial_operator(const MeshInputs &inputs, const MeshOperator *before)
{
  return std::make_unique<SerialOperator>(inputs, static_cast<const SerialOperator *>(before));
}

} // namespace rbfmap
