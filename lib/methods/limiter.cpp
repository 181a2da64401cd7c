#include "methods/limiter.hpp"

namespace rbfmap
{

Limiter::Limiter(Backend &backend, std::span<const ClusterBlocks> sets, const Slots &slots, const Buffer<Vertex> &order)
    : backend_(backend), sets_(sets), clusters_(backend, slots.sites.size())
{
  const Buffer<SiteCluster> of_slots(backend, slots.sites.size());
  for (const ClusterBlocks &blocks : sets) {
    backend.roughness().list_slots(blocks.set(), static_cast<Vertex>(firsts_.back()), slots, of_slots.data());
    firsts_.push_back(firsts_.back() + blocks.set().charts.size());
  }
  static_assert(sizeof(SiteCluster) == sizeof(double));
  backend.fields().gather(slots.by_site.members, reinterpret_cast<const double *>(of_slots.data()),
                          reinterpret_cast<double *>(clusters_.data()), 1);
  of_sites_ = {slots.by_site.offsets.data(), clusters_.data(), order.data(), order.size()};
}

Buffer<double> Limiter::doubt_cells(const Edges &edges, Points centres, const Buffer<double> &aloft) const
{
  RoughnessKernels &kernels = backend_.roughness();
  const Buffer<double> spacings = kernels.find_spacings(edges, centres);
  const Buffer<Verdict> verdicts(backend_, firsts_.back());
  for (std::size_t k = 0; k < sets_.size(); ++k) {
    kernels.judge_cells(sets_[k].set(), edges, centres, spacings.data(), verdicts.data() + firsts_[k]);
  }
  Buffer<double> doubts(backend_, of_sites_.sites);
  kernels.limit(of_sites_, {verdicts.data()}, 1, nullptr, doubts.data());
  if (!aloft.empty()) {
    for (std::size_t k = 0; k < sets_.size(); ++k) {
      kernels.judge_depths(sets_[k].set(), edges, verdicts.data() + firsts_[k]);
    }
    const Buffer<double> deep(backend_, of_sites_.sites);
    kernels.limit(of_sites_, {verdicts.data()}, 1, nullptr, deep.data());
    kernels.raise_doubts(deep.data(), aloft.data(), doubts);
  }
  return doubts;
}

void Limiter::prepare(Points centres, bool is_fine)
{
  for (const ClusterBlocks &blocks : sets_) {
    spectra_.push_back(backend_.blocks().find_spectra(blocks.set(), centres, is_fine));
  }
}

Judging Limiter::judging(std::size_t set, int components)
{
  const Index count = firsts_.back() * components;
  const Verdicts verdicts{verdicts_.reserve(backend_, count), has_doubt_.reserve(backend_, count)};
  return {&spectra_[set], verdicts.from(firsts_[set] * components)};
}

void Limiter::limit(const double *at_centres, double *at_sites, int components, double *doubts)
{
  for (std::size_t k = 0; k < sets_.size(); ++k) {
    backend_.roughness().leave_room(sets_[k].set(), at_centres, components, judging(k, components).verdicts);
  }
  backend_.roughness().limit(of_sites_, {verdicts_.data(), has_doubt_.data()}, components, at_sites, doubts);
}

} // namespace rbfmap
