#include "distributed/route.hpp"

namespace rbfmap
{
namespace
{

Buffer<Vertex> upload(Backend &backend, const std::vector<Vertex> &values)
{
  return {backend, std::span(values)};
}

/// Groups the positions by their labels, leaving out the negative ones.
Groups group_by(Backend &backend, const std::vector<Vertex> &labels, Index groups)
{
  std::vector<Vertex> offsets(groups + 2);
  for (const Vertex label : labels) {
    offsets[label + 2] += label >= 0 ? 1 : 0;
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Vertex> members(offsets.back());
  for (Vertex position = 0; position < std::ssize(labels); ++position) {
    if (labels[position] >= 0) {
      members[offsets[labels[position] + 1]++] = position;
    }
  }
  offsets.pop_back();
  return {upload(backend, offsets), upload(backend, members)};
}

} // namespace

Route::Route(Backend &backend, Communicator &ranks, Index held, const Items &items)
    : backend_(backend), ranks_(ranks), held_(held)
{
  const auto [self, size] = ranks.place();
  PerRank<Vertex> wanted(size);
  PerRank<Vertex> wanted_for(size);
  std::vector<Vertex> labels(items.size(), -1);
  for (Vertex i = 0; i < std::ssize(items); ++i) {
    if (items[i].rank == self) {
      labels[i] = items[i].index;
    } else if (items[i].rank >= 0) {
      wanted[items[i].rank].push_back(items[i].index);
      wanted_for[items[i].rank].push_back(i);
    }
  }
  const PerRank<Vertex> asked = exchange(ranks, std::move(wanted));

  std::vector<Vertex> remote;
  std::vector<Vertex> lent;
  for (int rank = 0; rank < size; ++rank) {
    if (!wanted_for[rank].empty()) {
      holders_.push_back({rank, std::ssize(wanted_for[rank])});
      remote.insert(remote.end(), wanted_for[rank].begin(), wanted_for[rank].end());
    }
    if (!asked[rank].empty()) {
      workers_.push_back({rank, std::ssize(asked[rank])});
      lent.insert(lent.end(), asked[rank].begin(), asked[rank].end());
    }
  }
  std::vector<Vertex> sources(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    sources[i] = labels[i] >= 0 ? labels[i] : static_cast<Vertex>(held + std::ssize(remote));
  }
  for (Index k = 0; k < std::ssize(remote); ++k) {
    sources[remote[k]] = static_cast<Vertex>(held + k);
  }
  labels.insert(labels.end(), lent.begin(), lent.end());
  remote_items_ = upload(backend, remote);
  lent_ = upload(backend, lent);
  sources_ = upload(backend, sources);
  terms_ = group_by(backend, labels, held);
}

std::vector<int> Route::partners() const
{
  std::vector<int> result;
  for (const auto *list : {&holders_, &workers_}) {
    for (const Partner &partner : *list) {
      result.push_back(partner.rank);
    }
  }
  return result;
}

double *Route::values(int components)
{
  return values_.reserve(backend_, (size() + lent_.size()) * components);
}

void Route::swap_values(const Buffer<Vertex> &indices, const double *from, const std::vector<Partner> &receivers,
                        const std::vector<Partner> &senders, Index expected, double *to, int components)
{
  outgoing_.resize(indices.size() * components);
  incoming_.resize(expected * components);
  backend_.fields().gather(indices, from, packed_.reserve(backend_, std::ssize(outgoing_)), components);
  backend_.download(outgoing_.data(), packed_.data(), outgoing_.size() * sizeof(double));
  const auto address = [&](const std::vector<Partner> &partners, double *next, auto &messages) {
    messages.clear();
    for (const Partner &partner : partners) {
      messages.push_back({partner.rank, next, partner.count * components * sizeof(double)});
      next += partner.count * components;
    }
  };
  address(receivers, outgoing_.data(), sends_);
  address(senders, incoming_.data(), receives_);
  ranks_.agree();
  ranks_.start(sends_, receives_);
  ranks_.finish();
  backend_.upload(to, incoming_.data(), incoming_.size() * sizeof(double));
}

double *Route::fetch(const double *field, int components)
{
  double *pool = pool_.reserve(backend_, (held_ + remote() + 1) * components);
  backend_.copy(pool, field, held_ * components * sizeof(double));
  backend_.zero(pool + (held_ + remote()) * components, components * sizeof(double));
  swap_values(lent_, field, workers_, holders_, remote(), pool + held_ * components, components);
  backend_.fields().gather(sources_, pool, values(components), components);
  return values_.data();
}

void Route::send_back(double *field, int components)
{
  double *own = values(components);
  swap_values(remote_items_, own, holders_, workers_, lent_.size(), own + size() * components, components);
  backend_.fields().sum(terms_, own, field, components);
}

} // namespace rbfmap
