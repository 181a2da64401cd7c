#pragma once

#include "distributed/items.hpp"
#include "runtime/field_kernels.hpp"

namespace rbfmap
{

/// Carries values from the ranks that hold vertices to those that work with them, and sums back: the exact transpose.
/// Every call that moves values is collective.
class Route
{
public:
  /// This rank holds `held` vertices, and works with `items`. An item with a negative rank gets zeros.
  Route(Backend &backend, Communicator &ranks, Index held, const Buffer<Item> &items);

  [[nodiscard]] Index size() const { return sources_.size(); }
  /// The items that other ranks hold.
  [[nodiscard]] const Buffer<Vertex> &remote_items() const { return remote_items_; }
  [[nodiscard]] Index remote() const { return remote_items_.size(); }
  /// The other ranks that this one sends to or receives from.
  [[nodiscard]] std::vector<int> partners() const;

  /// The items' values, on the executor.
  double *values(int components);

  /// Fills `values` from the fields of the ranks that hold the items, and returns them.
  double *fetch(const double *field, int components);

  /// Sums all ranks' `values` into the fields of those that hold the items.
  void send_back(double *field, int components);

  /// Fetches a field, lets `work` fill the `values` of another route, and sends those back, with one agreement for all
  /// of it. `work` gets this route's values, which lack the remote ones until it has called `arrive`.
  template <class Work>
  void relay(const double *field, int components, const double *weights, Route &back, double *result, int results,
             const Work &work)
  {
    back.reserve(results);
    const double *fetched = start_fetch(field, components, weights);
    try {
      work(fetched);
      back.pack_results(results);
    } catch (...) {
      // The other ranks wait for these messages before they can learn of the failure.
      ranks_.finish();
      back.exchange_results(results);
      throw;
    }
    back.exchange_results(results);
    back.add_results(result, results);
  }

  /// Within the work of `relay`, with the same weights.
  void arrive(int components, const double *weights);

  /// If set, each fetch calls this in place of waiting for the executor, before the ranks agree.
  std::function<void()> check;

private:
  struct Partner {
    int rank;
    Index count;
  };

  /// After this, no step allocates.
  void reserve(int components);
  [[nodiscard]] double *lent_mail() const { return mailbox_.data(); }
  [[nodiscard]] double *remote_mail(int components) const { return mailbox_.data() + lent_.size() * components; }
  void post(bool is_fetch, int components);

  /// Each item's values are multiplied by its weight, if there are any.
  double *start_fetch(const double *field, int components, const double *weights);
  void pack_results(int components);
  void exchange_results(int components);
  void add_results(double *field, int components);

  Backend &backend_;
  Communicator &ranks_;
  std::vector<Partner> holders_;
  std::vector<Partner> workers_;
  Buffer<Vertex> remote_items_; ///< by holder
  Buffer<Vertex> lent_;         ///< this rank's vertices, by worker
  Buffer<Vertex> sources_;      ///< of each item, in the field; -1 unless this rank holds it
  Groups terms_;                ///< of each held vertex, in `values_`

  Buffer<double> values_; ///< the items, then what has come back for the lent vertices
  Mailbox mailbox_;       ///< the lent vertices, then the remote items
  std::vector<Communicator::Message> to_holders_;
  std::vector<Communicator::Message> to_workers_;
};

} // namespace rbfmap
