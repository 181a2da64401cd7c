#pragma once

#include "distributed/items.hpp"
#include "runtime/field_kernels.hpp"

namespace rbfmap
{

/// Carries values from the ranks that hold vertices to those that work with them, and sums back: the exact transpose.
/// Every call is collective.
class Route
{
public:
  /// This rank holds `held` vertices, and works with `items`. An item with a negative rank gets zeros.
  Route(Backend &backend, Communicator &ranks, Index held, const Items &items);

  [[nodiscard]] Index size() const { return sources_.size(); }
  /// How many items other ranks hold.
  [[nodiscard]] Index remote() const { return remote_items_.size(); }
  /// The other ranks that this one sends to or receives from.
  [[nodiscard]] std::vector<int> partners() const;

  /// The items' values, on the executor.
  double *values(int components);

  /// Fills `values` from the fields of the ranks that hold the items, and returns them.
  double *fetch(const double *field, int components);

  /// Sums all ranks' `values` into the fields of those that hold the items.
  void send_back(double *field, int components);

private:
  struct Partner {
    int rank;
    Index count;
  };

  void swap_values(const Buffer<Vertex> &indices, const double *from, const std::vector<Partner> &receivers,
                   const std::vector<Partner> &senders, Index expected, double *to, int components);

  Backend &backend_;
  Communicator &ranks_;
  Index held_;
  std::vector<Partner> holders_;
  std::vector<Partner> workers_;
  Buffer<Vertex> remote_items_; ///< by holder
  Buffer<Vertex> lent_;         ///< this rank's vertices, by worker
  Buffer<Vertex> sources_;      ///< of each item, in `pool_`
  Groups terms_;                ///< of each held vertex, in `values_`

  Buffer<double> pool_;   ///< the field, what has arrived, and a vertex of zeros
  Buffer<double> values_; ///< the items, then what has come back for the lent vertices
  Buffer<double> packed_;
  std::vector<double> outgoing_;
  std::vector<double> incoming_;
  std::vector<Communicator::Message> sends_;
  std::vector<Communicator::Message> receives_;
};

} // namespace rbfmap
