// Both meshes are whole, on this process.

#include "mapping/engine.hpp"

#include <Eigen/SparseCore>

namespace rbfmap
{
namespace
{

/// The distinct vertices of the mesh that is interpolated on, and what the method has derived from them alone.
struct Support {
  std::optional<Centres> centres; ///< empty if the mesh is
  std::shared_ptr<Derived> derived;
};

class LocalEngine final : public Engine
{
public:
  LocalEngine(const Setting &setting, const LocalEngine *before)
      : backend_(setting.backend), options_(setting.options), centre_side_(setting.centre_side),
        site_side_(setting.site_side), method_(setting.report.method),
        support_(setting.centres != nullptr ? find_support(setting) : before->support_)
  {
    const std::optional<Centres> &centres = support_->centres;
    setting.report.merged_vertices = centres ? centres->merged() : 0;
    PointBuffer sites;
    if (setting.sites != nullptr) {
      sites = backend_.fields().load_points(setting.site_side.read_coordinates(*setting.sites, options_),
                                            site_side_.size(), site_side_.dimensions(), options_.dead_axes);
      setting.site_side.release();
    } else if (before->operator_) {
      sites = before->operator_->copy_sites();
    }
    if (site_side_.size() > 0) {
      check_meshes(setting, centre_side_.size(), site_side_.size(), centres ? centres->extent() : 0);
      Problem problem{backend_,     options_,   *centres,       std::move(sites),
                      centre_side_, site_side_, setting.report, support_->derived};
      operator_ = make_operator(problem);
      report_far_sites(setting);
    }
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    if (operator_) {
      operator_->apply(collect(at_vertices, components), at_sites, components);
    }
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    if (!operator_) {
      return backend_.zero(at_vertices, centre_side_.size() * components * sizeof(double));
    }
    operator_->apply_transposed(at_sites, at_centres(components), components);
    support_->centres->distribute(at_centres(components), at_vertices, components);
  }

  void cross_validate(const double *at_vertices, double *errors, int components) override
  {
    const Centres &centres = *support_->centres;
    Report own{.method = method_};
    std::shared_ptr<Derived> derived = support_->derived;
    Problem problem{backend_,     options_,     centres, copy_points(backend_, centres.points()),
                    centre_side_, centre_side_, own,     derived};
    const auto method =
        is_global(method_) ? cross_validate_global_direct(problem) : cross_validate_partition_of_unity(problem);
    const Buffer<double> found(backend_, centres.size() * components);
    method->find_errors(collect(at_vertices, components), found.data(), components);
    centres.spread(found.data(), errors, components);
  }

  void export_entries(SparseMatrix &matrix) override
  {
    if (!operator_) {
      return;
    }
    const bool is_transposed = options_.constraint == Constraint::Conservative;
    const auto [offsets, members] = support_->centres->read_members();
    std::vector<Eigen::Triplet<double, Index>> entries;
    operator_->list_entries([&, &offsets = offsets, &members = members](Vertex site, Vertex centre, double value) {
      for (Vertex k = offsets[centre]; k < offsets[centre + 1] && value != 0; ++k) {
        const Index row = site_side_.vertex(site);
        const Index column = centre_side_.vertex(members[k]);
        entries.emplace_back(is_transposed ? column : row, is_transposed ? row : column,
                             value / (offsets[centre + 1] - offsets[centre]));
      }
    });
    Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> sum(matrix.rows, matrix.columns);
    sum.setFromTriplets(entries.begin(), entries.end());
    matrix.offsets.assign(sum.outerIndexPtr(), sum.outerIndexPtr() + matrix.rows + 1);
    matrix.indices.assign(sum.innerIndexPtr(), sum.innerIndexPtr() + sum.nonZeros());
    matrix.values.assign(sum.valuePtr(), sum.valuePtr() + sum.nonZeros());
  }

private:
  static std::shared_ptr<Support> find_support(const Setting &setting)
  {
    auto support = std::make_shared<Support>();
    Side &side = setting.centre_side;
    const double *coordinates = side.read_coordinates(*setting.centres, setting.options);
    if (side.size() > 0) {
      support->centres.emplace(setting.backend, coordinates, side.size(), side.dimensions(), setting.options.dead_axes);
    }
    side.release();
    return support;
  }

  double *at_centres(int components) { return at_centres_.reserve(backend_, support_->centres->size() * components); }

  const double *collect(const double *at_vertices, int components)
  {
    support_->centres->collect(at_vertices, at_centres(components), components);
    return at_centres_.data();
  }

  Backend &backend_;
  const Options &options_;
  const Side &centre_side_;
  const Side &site_side_;
  Method method_;
  std::shared_ptr<Support> support_;
  std::unique_ptr<Operator> operator_; ///< null without sites
  Buffer<double> at_centres_;
};

} // namespace

std::unique_ptr<Engine> make_local_engine(const Setting &setting, const Engine *before)
{
  return std::make_unique<LocalEngine>(setting, static_cast<const LocalEngine *>(before));
}

} // namespace rbfmap
