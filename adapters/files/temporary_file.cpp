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

/// A signal handler may run on any thread at any time, so it reads only memory that is never freed.
struct TemporaryFile::Slot {
  std::atomic<bool> taken = true;
  std::atomic<bool> used = false;
  std::array<char, PATH_MAX> path{};
  Slot *next = nullptr;
};

namespace
{

using Slot = TemporaryFile::Slot;

std::atomic<Slot *> slots;
std::atomic<int> signal_delays;
std::atomic<int> arrived_signal;

Slot *take_slot()
{
  for (Slot *slot = slots; slot != nullptr; slot = slot->next) {
    if (!slot->taken.exchange(true)) {
      return slot;
    }
  }
  auto *slot = new Slot;
  while (!slots.compare_exchange_weak(slot->next, slot)) {
  }
  return slot;
}

void remove_all_and_end(int signal)
{
  for (const Slot *slot = slots; slot != nullptr; slot = slot->next) {
    if (slot->used) {
      ::unlink(slot->path.data());
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void end_unless_delayed(int signal)
{
  arrived_signal = signal;
  if (signal_delays == 0) {
    remove_all_and_end(signal);
  }
}

/// Returns the signals that it takes. One that is ignored, as under nohup, or that has a handler stays so.
std::vector<int> catch_ending_signals()
{
  std::vector<int> caught;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action = {};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, end_unless_delayed);
      caught.push_back(signal);
    }
  }
  return caught;
}

} // namespace

void TemporaryFile::remove_on_signals()
{
  catch_ending_signals();
}

TemporaryFile::SignalDelay::SignalDelay() : caught_(catch_ending_signals())
{
  if (signal_delays++ == 0 && arrived_signal != 0) { // another thread may be removing the files already
    remove_all_and_end(arrived_signal);
  }
}

TemporaryFile::SignalDelay::~SignalDelay()
{
  if (--signal_delays == 0 && arrived_signal != 0) {
    remove_all_and_end(arrived_signal);
  }
  for (const int signal : caught_) {
    std::signal(signal, SIG_DFL);
  }
}

TemporaryFile::TemporaryFile(const std::filesystem::path &folder)
{
  std::random_device random;
  const std::string name = folder / fmt::format(".rbfmap-{:08x}{:08x}", random(), random());
  if (name.size() >= PATH_MAX) {
    throw std::system_error(ENAMETOOLONG, std::generic_category());
  }
  slot_ = take_slot();
  slot_->path[name.copy(slot_->path.data(), name.size())] = '\0';
  slot_->used = true;
  const int descriptor = ::open(path(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0) {
    slot_->used = false;
    slot_->taken = false;
    throw std::system_error(errno, std::generic_category());
  }
  ::close(descriptor);
}

TemporaryFile::~TemporaryFile()
{
  ::unlink(path());
  slot_->used = false;
  slot_->taken = false;
}

const char *TemporaryFile::path() const
{
  return slot_->path.data();
}

} // namespace rbfmap::io
