// What a map hands to the communicator.

#include "mpi/parts.hpp"

#ifdef RBFMAP_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <set>

namespace
{

/// Passes all on to MPI, and counts the reductions.
class Witness : public rbfmap::Communicator, public std::enable_shared_from_this<Witness>
{
public:
  [[nodiscard]] Place place() const override { return ranks_->place(); }
  [[nodiscard]] Place place_on_node() const override { return ranks_->place_on_node(); }
  [[nodiscard]] std::shared_ptr<Communicator> duplicate() override { return shared_from_this(); }

  void minimum(std::span<std::int64_t> values) override
  {
    ++reductions;
    ranks_->minimum(values);
  }

  void all_to_all(std::span<const std::int64_t> to, std::span<std::int64_t> from) override
  {
    ranks_->all_to_all(to, from);
  }

  void all_gather(const void *own, std::span<const std::int64_t> bytes, void *all) override
  {
    ranks_->all_gather(own, bytes, all);
  }

  void start(std::span<const Message> sends, std::span<const Message> receives) override
  {
    ranks_->start(sends, receives);
  }
  void finish() override { ranks_->finish(); }

  int reductions = 0;

private:
  std::shared_ptr<Communicator> ranks_ = rbfmap::communicator(MPI_COMM_WORLD);
};

#ifdef RBFMAP_HAS_CUDA
/// Copies messages through the host, as an MPI that knows of CUDA may.
class Stager final : public Witness
{
public:
  explicit Stager(bool takes_device) : takes_device_(takes_device) {}

  [[nodiscard]] bool takes_device_memory() const override { return takes_device_; }

  void start(std::span<const Message> sends, std::span<const Message> receives) override
  {
    const auto stage = [&](std::span<const Message> messages, std::vector<std::vector<char>> &copies) {
      std::vector<Message> staged;
      copies.clear();
      for (const Message &message : messages) {
        cudaPointerAttributes attributes{};
        cudaPointerGetAttributes(&attributes, message.data);
        kinds.insert(attributes.type);
        staged.push_back({message.rank, copies.emplace_back(message.bytes).data(), message.bytes});
        cudaMemcpy(staged.back().data, message.data, message.bytes, cudaMemcpyDefault);
      }
      return staged;
    };
    awaited_.assign(receives.begin(), receives.end());
    Witness::start(stage(sends, outgoing_), stage(receives, incoming_));
  }

  void finish() override
  {
    Witness::finish();
    for (std::size_t k = 0; k < awaited_.size(); ++k) {
      cudaMemcpy(awaited_[k].data, incoming_[k].data(), awaited_[k].bytes, cudaMemcpyDefault);
    }
    awaited_.clear();
  }

  std::set<cudaMemoryType> kinds;

private:
  bool takes_device_;
  std::vector<Message> awaited_;
  std::vector<std::vector<char>> outgoing_;
  std::vector<std::vector<char>> incoming_;
};
#endif

} // namespace

struct Halves {
  Pair meshes = cube(2000);
  Part source{meshes.source, Cut::AlongX};
  Part target{meshes.target, Cut::AlongY};
  Values field = source.take(noise(2000));

  [[nodiscard]] Mapping through(std::shared_ptr<rbfmap::Communicator> ranks) const
  {
    return {source.cloud, target.cloud, {.communicator = std::move(ranks)}};
  }
};

BOOST_FIXTURE_TEST_SUITE(messages, Halves)

BOOST_AUTO_TEST_CASE(the_ranks_agree_once_before_a_map_and_once_after_it)
{
  const auto witness = std::make_shared<Witness>();
  Mapping mapping = through(witness);
  const int of_each = witness->place().size > 1 ? 2 : 1; // a single rank sends nothing that would need the first
  witness->reductions = 0;
  const Values mapped = mapping.map(field);
  BOOST_TEST(witness->reductions == of_each);
  (void)mapping.map_transposed(mapped);
  BOOST_TEST(witness->reductions == 2 * of_each);
}

#ifdef RBFMAP_HAS_CUDA
BOOST_AUTO_TEST_CASE(they_lie_on_the_device_if_mpi_takes_that_and_are_pinned_otherwise, *only_on_cuda())
{
  Mapping plain = through(rbfmap::communicator(MPI_COMM_WORLD));
  const Values expected = plain.map(field);
  for (const bool takes_device : {true, false}) {
    const auto stager = std::make_shared<Stager>(takes_device);
    Mapping mapping = through(stager);
    stager->kinds.clear();
    BOOST_TEST(mapping.map(field) == expected);
    BOOST_TEST(mapping.map_transposed(expected) == plain.map_transposed(expected));
    BOOST_TEST(
        (world().size == 1 || stager->kinds == std::set{takes_device ? cudaMemoryTypeDevice : cudaMemoryTypeHost}));
  }
}
#endif

BOOST_AUTO_TEST_SUITE_END()
