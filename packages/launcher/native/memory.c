// What a cgroup would count and could not reclaim: anonymous and shared memory, each page once.
#include "launcher.h"
#include <dirent.h>

struct figures {
  uint64_t bytes;
  long parent;
};

static uint64_t field(const char *text, const char *name) {
  const char *at = strstr(text, name);
  return at ? strtoull(at + strlen(name), NULL, 10) : 0;
}

static struct figures read_process(int proc, long pid, bool proportional) {
  char path[48], text[8192];
  snprintf(path, sizeof path, "%ld/%s", pid, proportional ? "smaps_rollup" : "status");
  int fd = openat(proc, path, O_RDONLY | O_CLOEXEC);
  ssize_t size = read(fd, text, sizeof text - 1);
  close(fd);
  text[size < 0 ? 0 : size] = 0;
  uint64_t anonymous = field(text, proportional ? "\nPss_Anon:" : "\nRssAnon:");
  uint64_t shared = field(text, proportional ? "\nPss_Shmem:" : "\nRssShmem:");
  return (struct figures){(anonymous + shared) * 1024, field(text, "\nPPid:")};
}

bool is_member(struct container container, long pid) {
  char path[48];
  struct stat mounts;
  snprintf(path, sizeof path, "%ld/ns/mnt", pid);
  return pid > 0 && (!container.mounts || (fstatat(container.proc, path, &mounts, 0) == 0 && mounts.st_ino == container.mounts));
}

// Resident sizes are quick to read, but count a page once for each process that shares it.
static uint64_t add_up(struct container container, bool proportional) {
  int proc = container.proc;
  uint64_t total = 0, largest = 0;
  DIR *dir = fdopendir(openat(proc, ".", O_RDONLY | O_CLOEXEC));
  if (!dir) return 0;
  for (struct dirent *entry; (entry = readdir(dir));) {
    long pid = strtol(entry->d_name, NULL, 10);
    if (!is_member(container, pid)) continue;
    struct figures resident = read_process(proc, pid, false);
    if (resident.bytes > largest) largest = resident.bytes;
    if (!proportional) total += resident.bytes;
    // Between vfork and exec a child shows its parent's memory as its own.
    else if (resident.bytes != read_process(proc, resident.parent, false).bytes) total += read_process(proc, pid, true).bytes;
  }
  closedir(dir);
  return total > largest ? total : largest;
}

// Exact only where that decides whether the limit is passed.
uint64_t memory_in_use(struct container container, uint64_t limit) {
  uint64_t at_most = add_up(container, false);
  return at_most <= limit ? at_most : add_up(container, true);
}
