// librbfmap_mpi.so: a Communicator on MPI. librbfmap.so loads it on first need, and so links no MPI itself.

#include <rbfmap/communicator.hpp>

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace rbfmap
{
namespace
{

void check(int status)
{
  if (status != MPI_SUCCESS) {
    std::string text(MPI_MAX_ERROR_STRING, '\0');
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error(ErrorCode::Internal, "MPI failed: " + text.substr(0, length) + ".");
  }
}

bool is_running()
{
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return initialised != 0 && finalised == 0;
}

void require_running()
{
  if (!is_running()) {
    throw Error(ErrorCode::InvalidInput, "MPI is not running. Use a distributed mapping between MPI_Init and "
                                         "MPI_Finalize, with the MPI library that rbfmap was built for.");
  }
}

/// Whether the library that gets the calls is Open MPI or one of its descendants, whatever its vendor names it.
bool runs_on_open_mpi()
{
  Dl_info owner{};
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &owner);
  void *library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  library = library != nullptr ? library : dlopen(nullptr, RTLD_LAZY); // the program itself
  const bool has_symbol = dlsym(library, "ompi_mpi_comm_world") != nullptr;
  dlclose(library);
  return has_symbol;
}

/// Open MPI and the MPICH family differ in their types, so a mix of them would crash in the first call that takes one.
void require_same_mpi()
{
#ifdef OPEN_MPI
  constexpr bool built_for_open_mpi = true;
#else
  constexpr bool built_for_open_mpi = false;
#endif
  if (runs_on_open_mpi() != built_for_open_mpi) {
    std::string name(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 8192), '\0');
    int length = 0;
    MPI_Get_library_version(name.data(), &length);
    name.resize(name.find_first_of(std::string_view(",\n\0", 3)));
    throw Error(
        ErrorCode::ExecutorUnavailable,
        "This program runs on " + name +
            ", and librbfmap_mpi.so is built for another MPI. Build rbfmap with this one, by -DMPI_CXX_COMPILER.");
  }
}

bool is_cuda_aware()
{
  if (const char *chosen = std::getenv("RBFMAP_CUDA_AWARE_MPI"); chosen != nullptr && *chosen != '\0') {
    return std::string_view(chosen) == "1";
  }
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
  return false; // its query tells how it was built, and not whether that is switched on
#else
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
#endif
}

Communicator::Place place_in(MPI_Comm comm)
{
  Communicator::Place place;
  check(MPI_Comm_rank(comm, &place.rank));
  check(MPI_Comm_size(comm, &place.size));
  return place;
}

class Transport final : public Communicator
{
public:
  Transport(MPI_Comm original, Place on_node) : place_(place_in(original)), on_node_(on_node)
  {
    requests_.reserve(std::size_t{2} * place_.size);
    counts_.resize(std::size_t{2} * place_.size);
    check(MPI_Comm_dup(original, &comm_));
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }

  ~Transport() override
  {
    if (is_running()) { // a mapping may outlive MPI_Finalize
      MPI_Comm_free(&comm_);
    }
  }

  [[nodiscard]] Place place() const override { return place_; }
  [[nodiscard]] Place place_on_node() const override { return on_node_; }
  [[nodiscard]] std::shared_ptr<Communicator> duplicate() override
  {
    return std::make_shared<Transport>(comm_, on_node_);
  }

  void minimum(std::span<std::int64_t> values) override
  {
    require_running();
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MIN, comm_));
  }

  void all_to_all(std::span<const std::int64_t> to, std::span<std::int64_t> from) override
  {
    check(MPI_Alltoall(to.data(), 1, MPI_INT64_T, from.data(), 1, MPI_INT64_T, comm_));
  }

  void all_gather(const void *own, std::span<const std::int64_t> bytes, void *all) override
  {
    int *starts = counts_.data() + place_.size;
    std::int64_t total = 0;
    for (int rank = 0; rank < place_.size; ++rank) {
      starts[rank] = static_cast<int>(total);
      counts_[rank] = static_cast<int>(bytes[rank]);
      total += bytes[rank];
    }
    if (total > INT_MAX) {
      throw Error(ErrorCode::InvalidInput, "The ranks' summaries exceed 2 GB. Map on a communicator with fewer ranks.");
    }
    check(MPI_Allgatherv(own, counts_[place_.rank], MPI_BYTE, all, counts_.data(), starts, MPI_BYTE, comm_));
  }

  void start(std::span<const Message> sends, std::span<const Message> receives) override
  {
    post(receives, MPI_Irecv);
    post(sends, MPI_Isend);
  }

  void finish() override
  {
    if (!requests_.empty()) {
      const int status = MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
      requests_.clear();
      check(status);
    }
  }

  [[nodiscard]] bool takes_device_memory() const override { return is_cuda_aware_; }

private:
  /// MPI counts in ints, so a long message goes in pieces, which arrive in their order.
  template <class Call>
  void post(std::span<const Message> messages, const Call &call)
  {
    constexpr std::size_t piece = std::size_t{1} << 30;
    for (const Message &message : messages) {
      for (std::size_t done = 0; done < message.bytes; done += piece) {
        check(call(static_cast<std::byte *>(message.data) + done,
                   static_cast<int>(std::min(piece, message.bytes - done)), MPI_BYTE, message.rank, 0, comm_,
                   &requests_.emplace_back(MPI_REQUEST_NULL)));
      }
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  Place place_;
  Place on_node_;
  bool is_cuda_aware_ = is_cuda_aware();
  std::vector<MPI_Request> requests_;
  std::vector<int> counts_;
};

} // namespace
} // namespace rbfmap

extern "C" RBFMAP_API rbfmap::Communicator *rbfmap_make_communicator(int handle)
{
  using namespace rbfmap;
  require_same_mpi();
  require_running();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  int is_inter = 0;
  if (comm == MPI_Comm{} || comm == MPI_COMM_NULL || (check(MPI_Comm_test_inter(comm, &is_inter)), is_inter != 0)) {
    throw Error(ErrorCode::InvalidInput, "The communicator is null, freed or an intercommunicator. Give an "
                                         "intracommunicator with all ranks that hold a part of either mesh.");
  }
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  const Communicator::Place on_node = place_in(node);
  MPI_Comm_free(&node);
  return new Transport(comm, on_node);
}
