#include "files/temporary_file.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <random>

namespace rbfmap::io
{
namespace
{

/// A signal handler may run on any thread at any time, so it reads only memory that is never freed.
struct Slot {
  std::atomic<bool> used;
  std::array<char, PATH_MAX> path;
};

std::array<Slot, 8> slots; // a command writes at most five files at a time

void remove_all_and_end(int signal)
{
  for (const Slot &slot : slots) {
    if (slot.used) {
      ::unlink(slot.path.data());
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A signal that is ignored, as under nohup, stays so.
void watch_signals()
{
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action = {};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, remove_all_and_end);
    }
  }
}

} // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path &folder)
{
  watch_signals();
  while (slots.at(slot_).used) {
    ++slot_;
  }
  std::random_device random;
  const std::string name = folder / fmt::format(".rbfmap-{:08x}{:08x}", random(), random());
  Slot &slot = slots[slot_];
  if (name.size() >= slot.path.size()) {
    throw std::system_error(ENAMETOOLONG, std::generic_category());
  }
  slot.path[name.copy(slot.path.data(), name.size())] = '\0';
  slot.used = true;
  const int descriptor = ::open(path(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0) {
    slot.used = false;
    throw std::system_error(errno, std::generic_category());
  }
  ::close(descriptor);
}

TemporaryFile::~TemporaryFile()
{
  ::unlink(path());
  slots[slot_].used = false;
}

const char *TemporaryFile::path() const
{
  return slots[slot_].path.data();
}

} // namespace rbfmap::io
