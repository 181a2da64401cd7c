#pragma once

#include "mapping/build.hpp"
#include "mapping/faults.hpp"
#include "mapping/rigid_motion.hpp"

#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

enum class Direction {
  SourceToTarget,
  TargetToSource,
  Unlimited, ///< as the first, without `bounds: auto`
};

/// Takes the caller's fields through the operator for two meshes: checks, copies to the executor, and subsets.
/// The backend must be entered during every call, the destructor included.
class Transfer
{
public:
  /// A mesh that is null is that of `before`, with which this one then shares all that depends on it alone.
  Transfer(Backend &backend, const Options &options, const Mesh *source, const Mesh *target, const Transfer *before);

  /// Like another, with points in place of the mesh that holds the sites.
  Transfer(const Transfer &other, std::span<const double> points);

  /// What the set-up and the maps have found, until `publish`.
  Report findings;

  /// Moves the findings to a report, which also gets those of all later maps.
  void publish(Report &report) noexcept;

  /// The meshes of an update. One that is null stays where the latest update has put it.
  using Meshes = std::array<const Mesh *, 2>;
  /// Whole coordinates on the executor, or none.
  using Coordinates = std::array<Buffer<double>, 2>;

  /// Follows the meshes if they have moved as one rigid body since the set-up, and returns whether they have.
  /// Otherwise `loaded` may get their coordinates.
  bool follow(Meshes meshes, Coordinates &loaded);

  [[nodiscard]] bool has_moved() const { return moved_ != nullptr; }
  /// Where such motions have taken the meshes.
  [[nodiscard]] const Coordinates &moved_coordinates() const { return coordinates_; }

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

  [[nodiscard]] SparseMatrix matrix();
  [[nodiscard]] MatrixFactors matrix_factors();

  [[nodiscard]] const Geometry &source() const { return *source_; }
  [[nodiscard]] const Geometry &target() const { return *target_; }

  /// After a set-up has failed that was to replace this one, and may have used its memory.
  void restore() const;

private:
  /// Two of the caller's fields, and how to get from the first to the second.
  struct Passage {
    Geometry &from;
    std::span<const double> input;
    int components;
    Geometry &to;
    std::span<double> output;
    int results;
    double fill_value = 0; ///< for what is not reached
    bool is_queued = false;
    bool work_checks = false; ///< whether the work calls `MapWatch::check` before it writes a result
  };

  void set_up(const Transfer *before, bool is_lasting);
  /// Checks the fields, brings the first to the executor, lets `work(input, result)` run on compact arrays, and brings
  /// the result to the second.
  template <class Work>
  void pass(const Passage &passage, const Work &work);
  void run(Direction direction, const double *input, double *output, int components);
  [[nodiscard]] Operator &whole_map() const { return moved_ ? *moved_->map : *built_.map; }
  [[nodiscard]] FaultSink sink(const Geometry &mesh, bool is_result) const;

  Backend &backend_;
  const Options &options_;
  Ranks ranks_;
  Faults faults_;
  MapWatch watch_{&findings};
  std::shared_ptr<Geometry> source_;
  std::shared_ptr<Geometry> target_;
  Built built_;
  std::unique_ptr<MovedMapping> moved_;
  Coordinates coordinates_;
  OperatorPtr gradient_;
  bool factors_known_ = false; ///< whether the caller has asked for them
};

} // namespace rbfmap
