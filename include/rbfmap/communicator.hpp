#pragma once

#include <rbfmap/error.hpp>
#include <rbfmap/export.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace rbfmap
{

/// The ranks over which two meshes are distributed; see docs/guide/mpi.md. <rbfmap/mpi.hpp> makes one from an MPI
/// communicator, and programs need nothing else of this class but `share`.
class RBFMAP_API Communicator
{
public:
  struct Place {
    int rank = 0;
    int size = 1;
  };

  struct Message {
    int rank;
    void *data;
    std::size_t bytes;
  };

  Communicator() = default;
  Communicator(const Communicator &) = delete;
  Communicator &operator=(const Communicator &) = delete;
  virtual ~Communicator();

  [[nodiscard]] virtual Place place() const = 0;
  /// Among the ranks that share this one's machine.
  [[nodiscard]] virtual Place place_on_node() const = 0;

  // These are collective.
  [[nodiscard]] virtual std::shared_ptr<Communicator> duplicate() = 0;
  virtual void minimum(std::span<std::int64_t> values) = 0;
  /// One number to each rank, and one from each.
  virtual void all_to_all(std::span<const std::int64_t> to, std::span<std::int64_t> from) = 0;
  /// Joins every rank's `bytes[rank]` bytes.
  virtual void all_gather(const void *own, std::span<const std::int64_t> bytes, void *all) = 0;

  /// Begins to exchange messages, which `finish` waits for. That does nothing if there are none.
  virtual void start(std::span<const Message> sends, std::span<const Message> receives) = 0;
  virtual void finish() = 0;
  /// Whether messages may lie in the memory of this rank's CUDA device.
  [[nodiscard]] virtual bool takes_device_memory() const { return false; }

  /// Takes the place of a collective call of a mapping that this rank cannot make. It throws the error of the lowest
  /// rank that has one, and so does that call on the other ranks.
  [[noreturn]] void share(const Error &error);

  /// Returns once all ranks have got here with the same purpose, or throws what one of them shares instead.
  void agree();
  void set_purpose(std::uint64_t purpose) { purpose_ = static_cast<std::int64_t>(purpose >> 2); }

  /// How often the ranks have agreed, or failed to. A call that leaves this as it was has not reached the other ranks.
  [[nodiscard]] std::int64_t agreements() const { return agreements_; }

private:
  void vote(const Error *error);

  std::int64_t purpose_ = 0;
  std::int64_t agreements_ = 0;
};

/// Runs work that all ranks must do with the same purpose: all return, or all throw. Without ranks, it only runs it.
RBFMAP_API void together(Communicator *ranks, std::uint64_t purpose, const std::function<void()> &work);

/// The same. A reference makes a function without allocating, which could fail on this rank alone.
template <class Work>
void together(Communicator *ranks, std::uint64_t purpose, const Work &work) requires std::is_invocable_v<const Work &>
{
  together(ranks, purpose, std::function<void()>(std::cref(work)));
}

/// Duplicates an MPI communicator, given as its Fortran handle, and is collective on it. This loads librbfmap_mpi.so.
RBFMAP_API std::shared_ptr<Communicator> communicator_from_fortran(int handle);

} // namespace rbfmap
