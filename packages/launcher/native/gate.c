// For a container that Docker starts: see packages/backend-docker/src/gates.ts.
#include "launcher.h"
#include <poll.h>
#include <sys/ioctl.h>
#include <time.h>

// A gate's file grows by one byte when the gate is ready, and by another when it is to open.
enum { READY = 1, OPEN = 2 };

static bool is_program(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static const char *look_up(const char *name) {
  static char path[PATH_MAX];
  if (strchr(name, '/')) return is_program(name) ? name : NULL;
  for (const char *dir = getenv("PATH"), *end; dir; dir = *end ? end + 1 : NULL) {
    end = strchrnul(dir, ':');
    if (snprintf(path, sizeof path, "%.*s/%s", (int)(end - dir), dir, name) >= (int)sizeof path) continue;
    // Runtimes differ on a program that is found by way of the working directory.
    if (*dir != '/' && is_program(end == dir ? name : path)) return NULL;
    if (*dir == '/' && is_program(path)) return path;
  }
  return NULL;
}

// Becomes the command once the gate opens, with the same process id, signals, descriptors and environment.
// It ends silently if it cannot, and the runtime is then asked to run the command itself, and to say what is wrong.
int wait_at_gate(const char *path, char **command) {
  const char *program = look_up(command[0]);
  int gate = open(path, O_RDWR | O_CLOEXEC);
  if (!program || gate < 0) return EXIT_LAUNCHER;
  // The lock tells record_exit this process's id, as its own namespace counts.
  fcntl(gate, F_SETLK, &(struct flock){.l_type = F_WRLCK});
  if (ftruncate(gate, READY) < 0) return EXIT_LAUNCHER;
  struct stat file;
  for (unsigned looks = 0; fstat(gate, &file) == 0 && file.st_nlink > 0; looks++) {
    if (file.st_size >= OPEN) become(program, command, environ);
    usleep(looks < 5000 ? 1000 : 100000);
  }
  return EXIT_LAUNCHER;
}

// The first version of the kernel's struct pidfd_info, which older headers lack.
struct process_info {
  uint64_t mask, cgroup;
  uint32_t ids[11];
  int32_t wait_status;
};
enum { INFO_EXIT = 1 << 3 };
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#define GET_INFO _IOWR(0xFF, 11, struct process_info)

static pid_t holder_of(int gate) {
  struct flock lock = {.l_type = F_WRLCK};
  return fcntl(gate, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

// Closes its stderr once it watches the process at the gate. At that one's end it prints "CODE EPOCH_MILLISECONDS".
// Since Linux 6.15 a pidfd tells how a process ended, even to one that is not its parent.
int record_exit(const char *path) {
  int gate = open(path, O_RDONLY);
  pid_t pid = holder_of(gate);
  int process = syscall(SYS_pidfd_open, pid, 0);
  struct process_info info = {0};
  if (holder_of(gate) != pid || ioctl(process, GET_INFO, &info) < 0) return EXIT_LAUNCHER;
  close(gate);
  close(STDERR_FILENO);
  // With no event asked for, only the hang-up is left, which comes when the process has been reaped.
  while (poll(&(struct pollfd){.fd = process}, 1, -1) < 0 && errno == EINTR) continue;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  info = (struct process_info){.mask = INFO_EXIT};
  if (ioctl(process, GET_INFO, &info) < 0 || !(info.mask & INFO_EXIT)) return EXIT_LAUNCHER;
  return printf("%d %lld\n", exit_code(info.wait_status), now.tv_sec * 1000LL + now.tv_nsec / 1000000) < 0;
}
