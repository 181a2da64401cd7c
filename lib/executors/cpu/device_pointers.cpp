#include "executors/cpu/host_memory.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>

namespace rbfmap
{
namespace
{

using Query = int(unsigned, const int *, void **, const void *);

/// Looks for the driver only when a library has been loaded since the last time, as that takes longer than a small map.
Query *find_query()
{
  static std::atomic<Query *> query = nullptr;
  static std::atomic<unsigned long long> searched = 0;
  if (query == nullptr) {
    unsigned long long loads = 0;
    const auto count_loads = [](dl_phdr_info *first, std::size_t, void *result) {
      *static_cast<unsigned long long *>(result) = first->dlpi_adds;
      return 1;
    };
    dl_iterate_phdr(count_loads, &loads);
    if (loads != searched) {
      if (void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
        query = reinterpret_cast<Query *>(dlsym(driver, "cuPointerGetAttributes"));
      }
      searched = loads;
    }
  }
  return query;
}

} // namespace

MemoryKind memory_kind(const void *pointer)
{
  constexpr int attributes[] = {2, 8}; // CU_POINTER_ATTRIBUTE_MEMORY_TYPE and _IS_MANAGED
  constexpr unsigned device = 2;       // CU_MEMORYTYPE_DEVICE
  Query *query = find_query();
  unsigned type = 0;
  unsigned managed = 0;
  void *results[] = {&type, &managed};
  if (query == nullptr || query(2, attributes, results, pointer) != 0) {
    return MemoryKind::Host;
  }
  return managed != 0 ? MemoryKind::Managed : type == device ? MemoryKind::Device : MemoryKind::Host;
}

} // namespace rbfmap
