#include "executors/cpu/host_memory.hpp"

#include <rbfmap/parallel/config.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <optional>
#include <sstream>

namespace rbfmap
{
namespace
{

/// The number that follows the key on the first line of a file that starts with it.
std::optional<std::size_t> read_number(const std::filesystem::path &path, std::string_view key = "")
{
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (std::size_t value = 0; line.starts_with(key) && std::istringstream(line.substr(key.size())) >> value) {
      return value;
    }
  }
  return std::nullopt;
}

std::size_t left(std::size_t limit, std::size_t used)
{
  return limit - min(limit, used);
}

/// Batch systems and containers set their limit on the control group, or on one above it.
std::size_t left_in_group(const std::filesystem::path &mount, std::filesystem::path group, const char *limit_file,
                          std::string_view used_key)
{
  std::size_t available = SIZE_MAX;
  for (bool top = false; !top; group = group.parent_path()) {
    top = !group.has_relative_path();
    const auto folder = mount / group.relative_path();
    if (const auto limit = read_number(folder / limit_file)) {
      available = min(available, left(*limit, read_number(folder / "memory.stat", used_key).value_or(0)));
    }
  }
  return available;
}

} // namespace

std::size_t available_host_memory(const std::filesystem::path &root)
{
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto kibibytes = read_number(root / "proc/meminfo", "MemAvailable:");
  std::size_t available = kibibytes ? *kibibytes * 1024 : static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page;

  // Each line is "number:controllers:group". Version 2 names no controllers, and version 1 mounts each list by name.
  std::ifstream groups(root / "proc/self/cgroup");
  const std::filesystem::path mounts = root / "sys/fs/cgroup";
  for (std::string number, controllers, group;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty()) {
      available = min(available, left_in_group(mounts, group, "memory.max", "anon "));
    } else if ((',' + controllers + ',').find(",memory,") != std::string::npos) {
      available = min(available, left_in_group(mounts / controllers, group, "memory.limit_in_bytes", "total_rss "));
    }
  }

  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    available = min(available, left(space.rlim_cur, read_number(root / "proc/self/statm").value_or(0) * page));
  }
  return available;
}

} // namespace rbfmap
