#pragma once

#include "distributed/spread_mesh.hpp"

#include <optional>

namespace rbfmap
{

/// Collects the centres that this rank's sites may interpolate from: each site's `neighbors` nearest, and about twenty
/// times as many around them, among which lie stretched cells' rows. It is collective. If `may_refuse`, all ranks get
/// nothing when the partition is so scattered or uneven that one of them would get far more than its share.
std::optional<Buffer<Item>> collect_centres(Backend &backend, Communicator &ranks, const SpreadMesh &centres,
                                            const Tree &sites, int neighbors, bool may_refuse);

/// The other ranks' sites within this one's balls. It is collective.
Buffer<Item> collect_sites(Backend &backend, Communicator &ranks, const SpreadMesh &sites, const Buffer<Ball> &balls);

} // namespace rbfmap
