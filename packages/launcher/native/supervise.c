#include "launcher.h"
#include <time.h>

// Memory is looked at again before the container could have used up what is left.
enum { FASTEST_BYTES_PER_MS = 4 << 20, SHORTEST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 500 };

int exit_code(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

static uint64_t cpu_ms(void) { return clock() / (CLOCKS_PER_SEC / 1000); }

// Returns how long to wait before the next look.
static uint64_t enforce(pid_t container, int proc, uint64_t limit) {
  uint64_t began = cpu_ms(), used = memory_in_use(proc, limit);
  // Processes are read one after another, so one reading can count the same memory twice.
  if (used > limit && (used = memory_in_use(proc, limit)) > limit) {
    report("out-of-memory");
    kill(container, SIGKILL);
    return LONGEST_PAUSE_MS;
  }
  uint64_t pause = (limit - used) / FASTEST_BYTES_PER_MS;
  pause = pause < SHORTEST_PAUSE_MS ? SHORTEST_PAUSE_MS : pause > LONGEST_PAUSE_MS ? LONGEST_PAUSE_MS : pause;
  // A large container takes long to read, which must stay a small share of one core.
  return pause + 20 * (cpu_ms() - began);
}

// MEMORY_LIMIT. Forks: the child takes the remaining steps, and the parent ends with its exit code. A limit other
// than 0 is enforced once the child has taken the step "show-processes".
int supervise(char **args) {
  uint64_t limit = number(args[0]);
  int pair[2], proc = -1, status;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) return -1;
  pid_t child = fork();
  if (child < 0) return -1;
  close(pair[child == 0]);
  if (child == 0) {
    // At a known number, because the step that uses it may be a second launcher's.
    if (limit > 0 && move_descriptor(pair[0], SUPERVISOR_FD) < 0) return -1;
    // A group of its own keeps the container's `kill 0` from the launcher.
    if (setpgid(0, 0) < 0) return -1;
    if (isatty(STDIN_FILENO)) tcsetpgrp(STDIN_FILENO, getpid());
    return prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  bool watching = limit > 0 && receive_descriptors(pair[1], &proc, 1) == 0;
  sigset_t exits;
  sigemptyset(&exits);
  sigaddset(&exits, SIGCHLD);
  for (pid_t ended; (ended = waitpid(child, &status, watching ? WNOHANG : 0)) != child;) {
    if (ended < 0) return -1;
    uint64_t ms = enforce(child, proc, limit);
    sigtimedwait(&exits, NULL, &(struct timespec){ms / 1000, ms % 1000 * 1000000});
  }
  _exit(exit_code(status));
}

// Gives the supervisor the container's own /proc, which lists its processes and no others.
int show_processes(char **args) {
  int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return proc < 0 || send_descriptors(SUPERVISOR_FD, &proc, 1) < 0 || close(SUPERVISOR_FD) < 0 ? -1 : close(proc);
}
