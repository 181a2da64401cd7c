#pragma once

#include "mapping/operator.hpp"

#include <rbfmap/mesh.hpp>
#include <rbfmap/sparse_matrix.hpp>

#include <optional>
#include <span>

namespace rbfmap
{

enum class Direction { SourceToTarget, TargetToSource };

/// What every method shares, around its operator: input checks, merging duplicates, host copies and constraints.
/// The backend must be entered during every call, the destructor included.
class Mapper
{
public:
  Mapper(Backend &backend, const Mesh &source, const Mesh &target, const Options &options, Report &report);

  void map(Direction direction, std::span<const double> input, std::span<double> output, int components);

  [[nodiscard]] SparseMatrix matrix();

  /// How many values `map` writes, after checking the size of its input.
  [[nodiscard]] std::size_t output_size(Direction direction, std::size_t input_size, int components) const;

private:
  struct Side {
    std::string label;
    Index size = 0;
    Buffer<double> weights; ///< for integrals
    Buffer<double> staging; ///< for fields in host memory
  };

  [[nodiscard]] bool is_scaled() const;
  void check_size(const Side &side, std::size_t size, int components) const;
  void apply(bool from_centres, const double *input, double *output, int components);
  void rescale(double *output, const std::vector<Integral> &wanted);

  Backend &backend_;
  Report &report_;
  Constraint constraint_;
  Side source_;
  Side target_;
  std::optional<Centres> centres_;
  std::unique_ptr<Operator> operator_; ///< null if a mesh is empty
  Buffer<double> at_centres_;
};

} // namespace rbfmap
