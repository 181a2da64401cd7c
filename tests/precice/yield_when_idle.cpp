// MPICH spins while it waits, and has no setting against that. With more ranks than cores, each message then waits for
// a time slice, and a test of two seconds may take a hundred. MPICH polls through this function of UCX.

#include <dlfcn.h>
#include <sched.h>

extern "C" [[gnu::visibility("default")]] unsigned ucp_worker_progress(void *worker)
{
  static const auto poll = reinterpret_cast<decltype(&ucp_worker_progress)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  const unsigned events = poll(worker);
  if (events == 0) {
    sched_yield();
  }
  return events;
}
