#pragma once

// Exodus and CGNS bring dozens of libraries with them. So they are not linked, but opened when a file needs them.

#include "files/file_error.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <mutex>
#include <string>

namespace rbfmap::io
{

/// Neither library may be called by two threads at a time, and both use HDF5.
inline std::recursive_mutex optional_library_mutex;

/// From the library that the build found, or from the same version wherever the system has it.
inline void *library_function(const char *path, const char *name, const char *package)
{
  void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  handle = handle != nullptr ? handle : dlopen(std::filesystem::path(path).filename().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    throw FileError(std::string("this format needs a library that does not load: ") + dlerror() + ". Install " +
                    package + ", or convert the file with ParaView.");
  }
  return function;
}

[[noreturn]] inline void fail_without_library(const std::string &path, const char *package)
{
  throw FileError(path + ": this build of rbfmap has no reader for the format. Install " + package +
                  " and build it again, or convert the file with ParaView.");
}

} // namespace rbfmap::io

#define RBFMAP_FROM_LIBRARY(path, package, name)                                                                       \
  reinterpret_cast<decltype(&::name)>(::rbfmap::io::library_function(path, #name, package))
