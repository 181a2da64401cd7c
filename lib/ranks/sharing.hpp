#pragma once

// How the ranks on one machine share its cores and memory.

#include <rbfmap/communicator.hpp>

#include <sched.h>

#include <algorithm>
#include <span>

namespace rbfmap
{

/// Where a rank may run.
struct Cores {
  std::size_t machine; ///< a hash of its name
  cpu_set_t mask;
};

/// Each core that a rank may use is divided among all ranks that may.
inline int share_of_cores(const Cores &own, std::span<const Cores> all)
{
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto uses_it = [&](const Cores &rank) { return rank.machine == own.machine && CPU_ISSET(core, &rank.mask); };
    share += uses_it(own) ? 1.0 / static_cast<double>(std::ranges::count_if(all, uses_it)) : 0;
  }
  return std::max(static_cast<int>(share + 1e-9), 1);
}

// These are collective.
int share_of_cores(Communicator &ranks);
int count_sharers(Communicator &ranks, const std::string &memory_name);

} // namespace rbfmap
