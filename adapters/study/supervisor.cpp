#include "study/supervisor.hpp"

#include <fmt/core.h>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <future>
#include <system_error>

namespace rbfmap::study
{
namespace
{

void require(bool succeeded)
{
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process for the study");
  }
}

/// Whether a signal comes from a user or a batch system, and so is meant for the whole study.
bool is_request_to_stop(int signal)
{
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT || signal == SIGPIPE;
}

} // namespace

int supervise(const std::function<int(Casualties &)> &work)
{
  void *shared = mmap(nullptr, sizeof(Casualties::Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED);
  Casualties casualties{*new (shared) Casualties::Shared{}};
  std::signal(SIGCHLD, SIG_DFL); // if it is ignored, the system discards a child's status
  for (const pid_t supervisor = getpid();;) {
    casualties.shared.step = -1;
    const pid_t worker = fork();
    require(worker >= 0);
    if (worker == 0) {
      std::signal(SIGTERM, SIG_DFL);
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      // The work gets a new thread, since one that has come through a fork cannot use OpenMP.
      std::exit(getppid() == supervisor ? std::async(std::launch::async, work, std::ref(casualties)).get() : 1);
    }
    int status = 0;
    while (waitpid(worker, &status, 0) < 0) {
      require(errno == EINTR);
    }
    if (WIFEXITED(status)) {
      return WEXITSTATUS(status);
    }
    const int signal = WTERMSIG(status);
    const std::string cause = fmt::format("The process was ended by signal {} ({}).{}", signal, strsignal(signal),
                                          signal == SIGKILL ? " Memory probably ran out; use smaller meshes." : "");
    const long step = casualties.shared.step;
    if (step < 0 || is_request_to_stop(signal) || !casualties.causes.emplace(step, cause).second) {
      throw std::runtime_error(cause);
    }
  }
}

} // namespace rbfmap::study
