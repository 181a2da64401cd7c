#pragma once

#include "options/kinds.hpp"
#include "spatial/centres.hpp"

#include <rbfmap/report.hpp>

#include <functional>
#include <memory>
#include <string>

namespace rbfmap
{

/// A method, set up: a linear map from values at the centres to values at the sites. Both arrays are interleaved,
/// distinct and in the executor's memory.
class Operator
{
public:
  virtual ~Operator() = default;
  virtual void apply(const double *at_centres, double *at_sites, int components) = 0;
  virtual void apply_transposed(const double *at_sites, double *at_centres, int components) = 0;

  /// Ends the set-up of a conservative mapping.
  virtual void expect_transposes() {}

  /// The sites, in the order in which they were given.
  [[nodiscard]] virtual PointBuffer copy_sites() const = 0;

  /// Lists the matrix's entries, in any order; repeats add up. Only for the local methods.
  using EntrySink = std::function<void(Vertex site, Vertex centre, double value)>;
  virtual void list_entries(const EntrySink & /*sink*/) {}

  /// Flags the centres that any site takes a value from. Only for the local methods.
  virtual void mark_used(const Flags & /*centres*/) {}
};

/// A method, set up to cross-validate.
class LeaveOneOut
{
public:
  virtual ~LeaveOneOut() = default;
  /// At each centre, what the method gives there without that centre, minus its value.
  virtual void find_errors(const double *at_centres, double *errors, int components) = 0;
};

/// What a method has derived from the centres alone, and can use again for other sites.
struct Derived {
  virtual ~Derived() = default;
};

/// What a method sets up from. Neither point set is empty. All that it refers to outlives the operator.
struct Problem {
  Backend &backend;
  const Options &options;
  const Centres &centres;
  PointBuffer sites;
  const Side &centre_mesh;
  const Side &site_mesh;
  /// Takes the method's choices and warnings.
  Report &report;
  /// Null until the method has put something here.
  std::shared_ptr<Derived> &derived;
  /// Of the whole mesh, of which the centres may be a part.
  double extent = centres.extent();
  /// For a global method: where the sites lie beside a flat mesh, their nearest points in its plane.
  PointBuffer feet{};
};

/// For the method that the report names.
std::unique_ptr<Operator> make_operator(Problem &problem);

std::unique_ptr<Operator> make_nearest_neighbor(Problem &problem);
std::unique_ptr<Operator> make_global_direct(Problem &problem);
std::unique_ptr<Operator> make_partition_of_unity(Problem &problem);
std::unique_ptr<Operator> make_global_iterative(Problem &problem);
std::unique_ptr<Operator> make_local_stencils(Problem &problem);

/// For problems whose sites are their centres.
std::unique_ptr<LeaveOneOut> cross_validate_global_direct(Problem &problem);
/// Its `apply` gives those errors.
std::unique_ptr<Operator> cross_validate_partition_of_unity(Problem &problem);

/// Throws, before the method allocates it, if so much memory is not free.
void require_memory(const Problem &problem, double bytes, std::string_view remedy);

/// A copy of points in the order of `indices`, or as they are if that is empty.
PointBuffer copy_points(Backend &backend, Points points, const Buffer<Vertex> &indices = {});

void progress(const Options &options, double fraction, std::string_view stage);

void warn_of_flat_mesh(Report &report, const Side &centres, const Side &sites, double gap);

/// Adds a warning unless it is there already, as it may be after an earlier map.
void warn(Report &report, std::string message);

} // namespace rbfmap
