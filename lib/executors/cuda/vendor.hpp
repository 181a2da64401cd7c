#pragma once

// cuBLAS, cuSOLVER and cuSPARSE weigh a gigabyte, and the default method needs none of them. So they are not linked,
// and each is opened when one of its functions is first called.

#include <rbfmap/error.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace rbfmap
{

/// A function of a library, or null if that does not load.
inline void *find_vendor_function(const char *library, int major, const char *name)
{
  const std::string file = std::string("lib") + library + ".so." + std::to_string(major);
  void *handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) {
    // A wheel that has travelled knows no toolkit's path.
    const char *home = std::getenv("CUDA_HOME");
    const std::string toolkit = home != nullptr ? home : "/usr/local/cuda";
    handle = dlopen((toolkit + "/lib64/" + file).c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

inline void *vendor_function(const char *library, int major, const char *name)
{
  void *function = find_vendor_function(library, major, name);
  if (function == nullptr) {
    throw Error(
        ErrorCode::ExecutorUnavailable,
        std::string("This method needs a CUDA library that does not load: ") + dlerror() +
            ". Put the CUDA toolkit's libraries on LD_LIBRARY_PATH, set CUDA_HOME, or pip install 'rbfmap[cuda]'.");
  }
  return function;
}

/// Owns what a library's `create(&object, arguments...)` makes. `check` throws if the status is a failure.
template <class Status, class Object, class... Parameters>
std::shared_ptr<Object> owned(void (*check)(Status, const char *), auto destroy,
                              Status (*create)(Object **, Parameters...), auto... arguments)
{
  Object *object = nullptr;
  check(create(&object, arguments...), "Create");
  return {object, destroy};
}

} // namespace rbfmap

// The name may be a macro itself, so this is reached through another macro, which expands it.
#define RBFMAP_VENDOR(library, major, name)                                                                            \
  ([] {                                                                                                                \
    static const auto function =                                                                                       \
        reinterpret_cast<decltype(&::name)>(::rbfmap::vendor_function(library, major, #name));                         \
    return function;                                                                                                   \
  }())
