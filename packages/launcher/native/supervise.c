#include "launcher.h"
#include <dirent.h>
#include <time.h>

// Memory is looked at again before the container could have used up what is left.
enum { FASTEST_BYTES_PER_MS = 4 << 20, SHORTEST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 500 };

int exit_code(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

static uint64_t cpu_ms(void) { return clock() / (CLOCKS_PER_SEC / 1000); }

// Returns how long to wait before the next look.
static uint64_t enforce(pid_t first, struct container container, uint64_t limit) {
  uint64_t began = cpu_ms(), used = memory_in_use(container, limit);
  // Processes are read one after another, so one reading can count the same memory twice.
  if (used > limit && (used = memory_in_use(container, limit)) > limit) {
    report("out-of-memory");
    kill(first, SIGKILL);
    return LONGEST_PAUSE_MS;
  }
  uint64_t pause = (limit - used) / FASTEST_BYTES_PER_MS;
  pause = pause < SHORTEST_PAUSE_MS ? SHORTEST_PAUSE_MS : pause > LONGEST_PAUSE_MS ? LONGEST_PAUSE_MS : pause;
  // A large container takes long to read, which must stay a small share of one core.
  return pause + 20 * (cpu_ms() - began);
}

// In a PID namespace of its own, the kernel does this when the first process ends.
static void kill_members(ino_t mounts) {
  DIR *dir = opendir("/proc");
  for (bool found = true; dir && found; rewinddir(dir), usleep(1000)) {
    found = false;
    for (struct dirent *entry; (entry = readdir(dir));) {
      long pid = strtol(entry->d_name, NULL, 10);
      if (is_member((struct container){dirfd(dir), mounts}, pid) && kill(pid, SIGKILL) == 0) found = true;
    }
  }
}

// MEMORY_LIMIT [SHARES]. Forks: the child takes the remaining steps, and the parent ends with its exit code. A limit
// other than 0, or a PID namespace that is shared with other containers, needs the child's step "show-processes".
int supervise(char **args) {
  uint64_t limit = number(args[0]);
  bool shares = args[1];
  int pair[2], shown[2] = {-1, -1}, status;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) return -1;
  pid_t child = fork();
  if (child < 0) return -1;
  close(pair[child == 0]);
  if (child == 0) {
    // At a known number, because the step that uses it may be a second launcher's.
    if ((limit > 0 || shares) && move_descriptor(pair[0], SUPERVISOR_FD) < 0) return -1;
    // A group of its own keeps the container's `kill 0` from the launcher.
    if (setpgid(0, 0) < 0) return -1;
    if (isatty(STDIN_FILENO)) tcsetpgrp(STDIN_FILENO, getpid());
    return prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  bool is_shown = (limit > 0 || shares) && receive_descriptors(pair[1], shown, 2) == 0, watching = is_shown && limit > 0;
  // The namespace stays open, so that no other can get its number.
  struct stat mounts = {0};
  if (is_shown && shares && fstat(shown[1], &mounts) < 0) return -1;
  sigset_t exits;
  sigemptyset(&exits);
  sigaddset(&exits, SIGCHLD);
  for (pid_t ended; (ended = waitpid(child, &status, watching ? WNOHANG : 0)) != child;) {
    if (ended < 0) return -1;
    uint64_t ms = enforce(child, (struct container){shown[0], mounts.st_ino}, limit);
    sigtimedwait(&exits, NULL, &(struct timespec){ms / 1000, ms % 1000 * 1000000});
  }
  if (mounts.st_ino) kill_members(mounts.st_ino);
  _exit(exit_code(status));
}

// Gives the supervisor the container's /proc and mount namespace.
int show_processes(char **args) {
  int shown[] = {open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC), open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)};
  if (shown[0] < 0 || shown[1] < 0 || send_descriptors(SUPERVISOR_FD, shown, 2) < 0) return -1;
  return close(SUPERVISOR_FD) < 0 || close(shown[0]) < 0 ? -1 : close(shown[1]);
}

// ENDS_WITH_INPUT. Stays as the first process of a PID namespace, whose orphans it inherits.
int reap(char **args) {
  signal(SIGCHLD, SIG_IGN);
  report("started");
  close(REPORT_FD);
  while (!number(args[0])) pause();
  _exit(read(STDIN_FILENO, &(char){0}, 1) < 0);
}
