#include "precice/preload/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

namespace rbfmap::coupling
{
namespace
{

/// Where a rank may run.
struct Cores {
  std::size_t machine; ///< a hash of its name
  cpu_set_t mask;
};

/// A communicator of one rank, which tells the library only that rank's place on its machine.
class LoneRank final : public Communicator
{
public:
  explicit LoneRank(Place on_node) : on_node_(on_node) {}

  [[nodiscard]] Place place() const override { return {}; }
  [[nodiscard]] Place place_on_node() const override { return on_node_; }
  [[nodiscard]] std::shared_ptr<Communicator> duplicate() override { return std::make_shared<LoneRank>(on_node_); }

  void minimum(std::span<std::int64_t>) override {}
  void all_to_all(std::span<const std::int64_t> to, std::span<std::int64_t> from) override { from[0] = to[0]; }

  void all_gather(const void *own, std::span<const std::int64_t> bytes, void *all) override
  {
    std::copy_n(static_cast<const std::byte *>(own), bytes[0], static_cast<std::byte *>(all));
  }

  void start(std::span<const Message> sends, std::span<const Message> receives) override
  {
    for (std::size_t k = 0; k < sends.size(); ++k) {
      std::memcpy(receives[k].data, sends[k].data, sends[k].bytes);
    }
  }

  void finish() override {}

private:
  Place on_node_;
};

} // namespace

MachineShare::MachineShare(const Post &post, const Identity &own)
{
  utsname system{};
  uname(&system);
  Cores cores{std::hash<std::string>{}(system.nodename), {}};
  if (sched_getaffinity(0, sizeof(cores.mask), &cores.mask) != 0) { // the machine has more cores than a mask holds
    std::memset(&cores.mask, 0xff, sizeof(cores.mask));
  }
  const std::vector<Cores> all = post.gather<Cores>(own, {&cores, 1});
  const auto count_here = [&](int ranks) {
    return static_cast<int>(std::ranges::count(std::span(all).first(ranks), cores.machine, &Cores::machine));
  };
  place_ = {count_here(own.rank), count_here(own.size)};
  const auto sharers = std::ranges::count_if(all, [&](const Cores &other) {
    cpu_set_t common;
    CPU_AND(&common, &cores.mask, &other.mask);
    return other.machine == cores.machine && CPU_COUNT(&common) > 0;
  });
  cores_ = std::max(CPU_COUNT(&cores.mask) / static_cast<int>(sharers), 1);
}

void MachineShare::limit(Options &options) const
{
  if (place_.size > 1) {
    options.communicator = std::make_shared<LoneRank>(place_);
    if (!options.n_threads && std::getenv("OMP_NUM_THREADS") == nullptr) {
      options.n_threads = cores_;
    }
  }
}

} // namespace rbfmap::coupling
