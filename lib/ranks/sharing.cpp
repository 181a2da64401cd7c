#include "ranks/sharing.hpp"

#include "ranks/ranks.hpp"

#include <sys/utsname.h>

#include <cstring>

namespace rbfmap
{
namespace
{

std::size_t on_this_machine(const std::string &name)
{
  utsname system{};
  uname(&system);
  return std::hash<std::string>{}(system.nodename + ('/' + name));
}

} // namespace

int share_of_cores(Communicator &ranks)
{
  Cores own{on_this_machine(""), {}};
  if (sched_getaffinity(0, sizeof(own.mask), &own.mask) != 0) { // the machine has more cores than a mask holds
    std::memset(&own.mask, 0xff, sizeof(own.mask));
  }
  return share_of_cores(own, gather_one(ranks, own));
}

int count_sharers(Communicator &ranks, const std::string &memory_name)
{
  const std::size_t own = on_this_machine(memory_name);
  return static_cast<int>(std::ranges::count(gather_one(ranks, own), own));
}

} // namespace rbfmap
