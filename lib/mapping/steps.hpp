#pragma once

// What the options put around a method. `make_steps` stacks these.

#include "cells/integral_kernels.hpp"
#include "mapping/mesh_operator.hpp"

namespace rbfmap
{

/// Changes or watches what another operator does from source to target, and passes all else on.
class Step : public MeshOperator
{
public:
  Step(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner)
      : backend_(inputs.backend), options_(inputs.options), source_(inputs.source()), target_(inputs.target()),
        processes_(inputs.processes), notices_(inputs.notices), inner_(std::move(inner)),
        is_conservative_(inputs.is_conservative())
  {
  }

  void apply(const double *input, double *output, int components) final
  {
    is_conservative_ ? inner_->apply(input, output, components) : map(input, output, components);
  }

  void apply_transposed(const double *input, double *output, int components) final
  {
    is_conservative_ ? map(input, output, components) : inner_->apply_transposed(input, output, components);
  }

  std::vector<Entry> list_entries(MatrixPart part) override { return inner_->list_entries(part); }
  [[nodiscard]] int factor_width() const override { return inner_->factor_width(); }
  [[nodiscard]] const Buffer<double> *reached() const override { return inner_->reached(); }
  void describe_map(Report &report) override { inner_->describe_map(report); }
  [[nodiscard]] const MeshOperator *reusable() const override { return inner_->reusable(); }

protected:
  virtual void map(const double *input, double *output, int components) = 0;

  void map_inner(const double *input, double *output, int components)
  {
    is_conservative_ ? inner_->apply_transposed(input, output, components) : inner_->apply(input, output, components);
  }

  /// Over all ranks.
  void add_up(Integral *integrals, Index count) const { processes_.add_up(backend_, &integrals->value, 2 * count); }

  Backend &backend_;
  const Options &options_;
  const Side &source_;
  const Side &target_;
  Processes processes_;
  Notices notices_;
  std::unique_ptr<MeshOperator> inner_;
  bool is_conservative_;
};

/// The columns that turn the fields on both meshes into their totals; see `Ledger`. Either may be empty.
struct Accounts {
  Buffer<double> source;
  Buffer<double> target;
};

/// The method, within local bounds if there are any.
std::unique_ptr<MeshOperator> make_method(const MeshInputs &inputs, const MeshOperator *before);

/// The method between some points within a mapping, which are interleaved and needed only now.
std::unique_ptr<MeshOperator> make_inner_method(const MeshInputs &inputs, const double *centres, Index centre_count,
                                                const double *sites, Index site_count,
                                                std::optional<std::vector<Vertex>> centre_numbers = {});

/// Its results have a value per axis for each component.
std::unique_ptr<MeshOperator> make_gradient(const MeshInputs &inputs, MeshOperator &before);

/// For `two-sided`, `max-distance` and `offsets`.
std::unique_ptr<MeshOperator> make_selective(const MeshInputs &inputs, Accounts &accounts);

/// For the constraints that integrate over cells.
std::unique_ptr<MeshOperator> make_integrating(const MeshInputs &inputs, Accounts &accounts);

/// See `make_quadrature`.
std::optional<Csr> sample_cells(Backend &backend, const Side &side, int dimension, bool is_pressure, const Side &cloud,
                                Buffer<double> &points);

std::unique_ptr<MeshOperator> make_rescaled(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner);

/// Within the local bounds, or else within the range. Weights give a total that is kept.
std::unique_ptr<MeshOperator> make_bounded(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner, bool is_local,
                                           std::optional<Buffer<double>> weights);

std::unique_ptr<MeshOperator> make_audited(const MeshInputs &inputs, std::unique_ptr<MeshOperator> inner,
                                           Accounts accounts);

/// Of a side's values, over all ranks.
Box find_bounds(const MeshInputs &inputs, const Side &side);

/// Throws unless a side has typed cells with a length, an area or a volume.
Elements require_cells(const Side &side, std::string_view need);

/// -1 if two surfaces enclose something, and only one of them faces outwards; otherwise 1.
int relative_facing(Backend &backend, const Facets &source, const Facets &target);

} // namespace rbfmap
