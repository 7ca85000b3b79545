#include "launcher.h"
#include <dirent.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

enum { SEALS = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE };

// A container has the launcher's own uid, so through /proc/self/exe it could rewrite the file for every later pod.
static void run_from_sealed_copy(char **argv) {
  int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  int seals = fcntl(self, F_GET_SEALS);
  if (seals >= 0 && (seals & SEALS) == SEALS) {
    close(self);
    return;
  }
  int copy = memfd_create("podferry-launcher", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  ssize_t sent;
  while ((sent = sendfile(copy, self, NULL, INT_MAX)) > 0) continue;
  if (sent == 0 && fcntl(copy, F_ADD_SEALS, SEALS) == 0) fexecve(copy, argv, environ);
  fail("cannot run the launcher from memory: %m");
}

// Whatever started podferry may have left descriptors open, and one of a directory is a way to the host's files.
static void close_strangers(void) {
  DIR *open_ones = opendir("/proc/self/fd");
  if (!open_ones) fail("/proc/self/fd: %m");
  for (struct dirent *entry; (entry = readdir(open_ones));) {
    int fd = atoi(entry->d_name);
    struct stat file;
    bool is_ours = fd >= PLAN_FD && fd <= SUPERVISOR_FD && fstat(fd, &file) == 0 && !S_ISDIR(file.st_mode);
    if (fd > STDERR_FILENO && fd != dirfd(open_ones) && !is_ours) close(fd);
  }
  closedir(open_ones);
}

static void open_as(int wanted, const char *path, int flags) {
  if (move_descriptor(open(path, flags), wanted) < 0) fail("%s: %m", path);
}

int main(int argc, char **argv) {
  if (argc >= 3 && strcmp(argv[1], "--gate") == 0) return argc > 3 ? wait_at_gate(argv[2], argv + 3) : EXIT_LAUNCHER;

  // A scheduler signals every process of a job. The launcher and its helpers must outlast the container's handler.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);

  if (argc == 4 && strcmp(argv[1], "--call") == 0) return call_server(argv[2], argv[3]);
  if (argc == 4 && strcmp(argv[1], "--attach") == 0) return attach_to_network(argv[2], argv[3]);
  if (argc == 3 && strcmp(argv[1], "--record-exit") == 0) return record_exit(argv[2]);
  if (argc != 1 && argc != 3) fail("usage: podferry-launcher [PLAN REPORT | --call|--attach DIRECTORY SOCKET | --gate FILE COMMAND... | --record-exit FILE]");
  run_from_sealed_copy(argv);
  close_strangers();
  prctl(PR_SET_NAME, "podferry-launch");
  if (argc == 3) {
    open_as(REPORT_FD, argv[2], O_WRONLY);
    open_as(PLAN_FD, argv[1], O_RDONLY);
    unlink(argv[1]); // it holds secrets
  }
  follow_plan();
}
