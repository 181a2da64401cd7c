#pragma once

#include "methods/local_ranges.hpp"
#include "options/kinds.hpp"
#include "spatial/centres.hpp"

#include <rbfmap/report.hpp>

#include <functional>
#include <memory>
#include <span>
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

  /// For maps whose input arrives late at these centres or sites. The lists must outlive the operator's maps.
  virtual void expect_late(const Buffer<Vertex> & /*centres*/, const Buffer<Vertex> & /*sites*/) {}

  /// Such maps do what they can, and then call `arrive`, which completes the input.
  using Arrive = std::function<void()>;
  virtual void apply_around(const Arrive &arrive, const double *at_centres, double *at_sites, int components)
  {
    arrive();
    apply(at_centres, at_sites, components);
  }

  virtual void apply_transposed_around(const Arrive &arrive, const double *at_sites, double *at_centres, int components)
  {
    arrive();
    apply_transposed(at_sites, at_centres, components);
  }

  /// Ends the set-up of a conservative mapping.
  virtual void expect_transposes() {}

  /// After a set-up has failed that was to replace this; see `MethodInputs::replaced`.
  virtual void restore() {}

  /// The sites, in the order in which they were given.
  [[nodiscard]] virtual PointBuffer copy_sites() const = 0;

  /// Lists the matrix's entries, in any order; repeats add up.
  using EntrySink = std::function<void(Vertex site, Vertex centre, double value)>;
  virtual void list_entries(const EntrySink & /*sink*/) {}

  /// Flags the centres that any site takes a value from. Only for the local methods.
  virtual void mark_used(const Flags & /*centres*/) {}

  /// Only with `has_local_bounds`.
  std::unique_ptr<LocalRanges> ranges;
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
struct CentreCache {
  virtual ~CentreCache() = default;
};

/// What every stage of a set-up works with.
struct SetupContext {
  Backend &backend;
  const Options &options;
  Report &report; ///< takes the choices and warnings
  /// What messages call the two meshes.
  std::string_view centre_label;
  std::string_view site_label;
};

/// The points that a method maps between. Neither set is empty. All that this refers to outlives the operator.
struct MethodInputs : SetupContext {
  const Centres &centres;
  PointBuffer sites;
  /// Null until the method has put something here.
  std::shared_ptr<CentreCache> &cache;
  /// Of the whole mesh, of which the centres may be a part.
  double extent = centres.extent();
  /// For a global method: where the sites lie beside a flat mesh, their nearest points in its plane.
  PointBuffer feet{};
  /// The caller's numbers of the vertices that the centres were made from; empty if they count from 0.
  std::span<const Vertex> numbers{};
  /// The same method's operator for the meshes as they were, whose memory the new one may overwrite.
  const Operator *replaced = nullptr;
  bool has_same_centres = false; ///< whether they have only moved since then, if at all
  bool may_be_replaced = false;

  /// The caller's number of a vertex at a centre, for messages.
  [[nodiscard]] Vertex vertex_at(Index centre) const
  {
    return numbers.empty() ? centres.vertex_at(centre) : numbers[centres.vertex_at(centre)];
  }
};

/// All that a method offers.
struct MethodCode {
  std::unique_ptr<Operator> (*make)(MethodInputs &inputs);
  /// The most centres that a site interpolates from. Null for a global method.
  int (*neighborhood)(const Options &options) = nullptr;
};

/// Each method's source file defines this for its own value.
template <Method>
MethodCode method_code();

/// For the method that the report names.
std::unique_ptr<Operator> make_operator(MethodInputs &inputs);

/// Whether an update of meshes with so many vertices together builds on the set-up before.
bool keeps_clusters(const Options &options, Index vertices);

/// `MethodCode::neighborhood` of a local method.
int neighborhood(const Options &options);

/// For inputs whose sites are their centres.
std::unique_ptr<LeaveOneOut> cross_validate_global(MethodInputs &inputs);
/// Its `apply` gives those errors.
std::unique_ptr<Operator> cross_validate_partition_of_unity(MethodInputs &inputs);

/// Throws, before the method allocates it, if so much memory is not free.
void require_memory(const MethodInputs &inputs, double bytes, std::string_view remedy);

/// A copy of points in the order of `indices`, or as they are if that is empty.
PointBuffer copy_points(Backend &backend, Points points, const Buffer<Vertex> &indices = {});

void progress(const Options &options, double fraction, std::string_view stage);

void warn_of_flat_mesh(const SetupContext &context, double gap);

/// Adds a warning unless it is there already, as it may be after an earlier map.
void warn(Report &report, std::string message);

} // namespace rbfmap
