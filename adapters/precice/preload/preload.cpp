// What LD_PRELOAD puts in front of preCICE. It needs only the C library, so it costs a shell nothing, and does not
// bring in a libstdc++ that is too old for the solver's preCICE. The rest of rbfmap is loaded when a participant is
// made.

#include "precice/preload/members.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace rbfmap::coupling
{
namespace
{

const Members *table = nullptr;

[[noreturn]] void stop(const char *what, const char *cause)
{
  std::fprintf(stderr, "rbfmap: error: %s%s\n", what, cause);
  std::exit(1);
}

const Members &hooks()
{
  if (table != nullptr) {
    return *table;
  }
  void *precice = dlopen("libprecice.so.3", RTLD_NOW | RTLD_NOLOAD);
  if (precice == nullptr) {
    stop("the solver has not loaded libprecice.so.3. ", "Build it against the shared library of preCICE 3.");
  }
  Dl_info own{};
  dladdr(static_cast<const void *>(&table), &own);
  char path[PATH_MAX];
  const char *slash = std::strrchr(own.dli_fname, '/');
  std::snprintf(path, sizeof(path), "%.*slibrbfmap_precice.so",
                slash != nullptr ? static_cast<int>(slash + 1 - own.dli_fname) : 0, own.dli_fname);
  void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    stop("cannot load rbfmap into the solver: ", dlerror());
  }
  table = reinterpret_cast<MakeHooks *>(dlsym(module, "rbfmap_precice_hooks"))(precice);
  if (table == nullptr) {
    stop("the solver's preCICE is older than 3.2, or lacks a function of 3.2. ", "Use another, or run without rbfmap.");
  }
  return *table;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define RBFMAP_FORWARD(result, name, symbol, parameters, arguments)                                                    \
  [[gnu::visibility("default")]] result name parameters asm(symbol);                                                   \
  result name parameters                                                                                               \
  {                                                                                                                    \
    return hooks().name arguments;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

RBFMAP_MEMBERS(RBFMAP_FORWARD)

/// Stands in for `bind`; ports.hpp says why.
[[gnu::visibility("default")]] int bind_socket(int socket, const sockaddr *address, socklen_t length) asm("bind");
int bind_socket(int socket, const sockaddr *address, socklen_t length)
{
  if (table != nullptr) {
    table->before_bind(socket, address, length);
  }
  return reinterpret_cast<decltype(&bind_socket)>(dlsym(RTLD_NEXT, "bind"))(socket, address, length);
}

} // namespace rbfmap::coupling
