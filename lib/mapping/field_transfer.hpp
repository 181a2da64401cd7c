#pragma once

#include "mapping/mesh_operator.hpp"

#include <rbfmap/mesh.hpp>
#include <rbfmap/sparse_matrix.hpp>

#include <span>

namespace rbfmap
{

enum class Direction { SourceToTarget, TargetToSource };

/// Takes the caller's fields through an operator: checks, copies to the executor, subsets and constraints.
/// The backend must be entered during every call, the destructor included.
class FieldTransfer
{
public:
  /// A mesh that is null is that of `before`, with which this one then shares all that depends on it alone.
  FieldTransfer(Backend &backend, MakeMeshOperator &make_mesh_operator, const Options &options, Report &report,
                const Mesh *source, const Mesh *target, const FieldTransfer *before = nullptr);

  /// Like another, with points in place of the mesh that holds the sites.
  FieldTransfer(const FieldTransfer &other, Report &report, std::span<const double> points);

  /// A queued map waits for nothing, and leaves its faults to `check_faults`.
  void map(Direction direction, std::span<const double> input, std::span<double> output, int components,
           bool queued = false);

  /// Throws unless the input may have so many.
  [[nodiscard]] int result_components(Direction direction, int components) const;

  /// Waits for the executor, and throws the fault of any map since the last time.
  void check_faults();

  /// Maps zeros, which allocates all that such a map needs and loads its kernels.
  void warm_up(Direction direction, int components);

  void gradient(std::span<const double> input, std::span<double> slopes, int components);

  void cross_validate(std::span<const double> input, std::span<double> errors, int components);

  [[nodiscard]] SparseMatrix matrix(MatrixPart part);

  [[nodiscard]] const Side &source() const { return *source_; }
  [[nodiscard]] const Side &target() const { return *target_; }

  /// After a set-up has failed that was to replace this one, and may have used its memory.
  void restore();

private:
  [[nodiscard]] bool is_distributed() const { return options_.communicator != nullptr; }
  [[nodiscard]] bool is_conservative() const { return options_.constraint == Constraint::Conservative; }
  void check_dimensions() const;
  void check_linear(std::string_view lack, std::string_view remedy) const;
  void set_up(bool has_new_source, bool has_new_target, const FieldTransfer *before, bool is_lasting);
  /// Checks two fields, brings the first to the executor, lets `work(input, result)` run on compact arrays, and brings
  /// the result to the second.
  template <class Work>
  void pass(Side &from, std::span<const double> input, Side &to, std::span<double> output, int components, int results,
            bool queued, const Work &work, bool work_checks = false);
  void run(Direction direction, const double *input, double *output, int components);
  void warn_of_notices(const std::vector<Fault> &faults);
  [[nodiscard]] FaultSink sink(const Side &side, bool is_result) const;

  Backend &backend_;
  MakeMeshOperator &make_mesh_operator_;
  const Options &options_;
  Report &report_;
  std::shared_ptr<Side> source_;
  std::shared_ptr<Side> target_;
  bool maps_check_input_ = false;
  std::unique_ptr<MeshOperator> operator_;
  Report gradient_report_; ///< of the probes, which are no news of the meshes
  std::unique_ptr<MeshOperator> gradient_;
  Buffer<Fault> faults_;
  bool factors_known_ = false; ///< whether the caller has asked for them
};

} // namespace rbfmap
