// Every target here is resolved as if the current directory were the root, so no link in an image or a volume leads
// out of it. Sources are the host's paths.
#include "launcher.h"
#include <sys/mount.h>
#include <sys/statvfs.h>

enum missing { MUST_EXIST, NEW_DIRECTORY, NEW_FILE };
enum { MOUNT_SETATTR = 442, WHOLE_TREE = 0x8000 }; // older headers lack them
enum { MAX_LINKS = 40, MAX_DEPTH = 256 };

static int open_entry(int dir, const char *name, enum missing missing) {
  int fd = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (fd >= 0 || errno != ENOENT || missing == MUST_EXIST) return fd;
  int made = missing == NEW_FILE ? mknodat(dir, name, S_IFREG | 0644, 0) : mkdirat(dir, name, 0755);
  return made < 0 && errno != EEXIST ? -1 : openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

// Another container may be changing a volume meanwhile, so this holds each directory open, and never asks for "..".
static int resolve(const char *path, enum missing missing) {
  char pending[PATH_MAX], target[PATH_MAX];
  int trail[MAX_DEPTH] = {open(".", O_PATH | O_CLOEXEC)}, depth = 0, links = 0, error = 0;
  if (snprintf(pending, sizeof pending, "%s", path) >= (int)sizeof pending) error = ENAMETOOLONG;
  for (char *rest = pending; rest && !error;) {
    const char *name = strsep(&rest, "/");
    if (!*name || strcmp(name, ".") == 0) continue;
    if (strcmp(name, "..") == 0) {
      if (depth > 0) close(trail[depth--]);
      continue;
    }
    int fd = open_entry(trail[depth], name, rest && missing != MUST_EXIST ? NEW_DIRECTORY : missing);
    if (fd < 0 || depth == MAX_DEPTH - 1) {
      error = fd < 0 ? errno : ENAMETOOLONG;
      close(fd);
      break;
    }
    trail[++depth] = fd;
    ssize_t length = readlinkat(fd, "", target, sizeof target - 1);
    if (length < 0) continue;
    close(trail[depth--]);
    while (*target == '/' && depth > 0) close(trail[depth--]);
    size_t room = sizeof target - length;
    if (snprintf(target + length, room, rest ? "/%s" : "%s", rest ? rest : "") >= (int)room) error = ENAMETOOLONG;
    if (++links > MAX_LINKS) error = ELOOP;
    rest = strcpy(pending, target);
  }
  int result = error ? -1 : trail[depth--];
  while (depth >= 0) close(trail[depth--]);
  errno = error;
  return result;
}

static int closing(int fd, int result) {
  int error = errno;
  close(fd);
  errno = error;
  return result;
}

static int mount_on(int fd, const char *source, const char *type, unsigned long flags, const char *data) {
  char path[32];
  if (fd < 0) return -1;
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return closing(fd, mount(*source ? source : path, path, type, flags, data));
}

// TARGET. These two make it and its parents, unless it exists.
int make_directory(char **args) {
  int fd = resolve(args[0], NEW_DIRECTORY);
  return fd < 0 ? -1 : close(fd);
}

int make_file(char **args) {
  int fd = resolve(args[0], NEW_FILE);
  return fd < 0 ? -1 : close(fd);
}

// CONTENT DIRECTORY NAME
int make_symlink(char **args) {
  int dir = resolve(args[1], NEW_DIRECTORY);
  return dir < 0 ? -1 : closing(dir, symlinkat(args[0], dir, args[2]));
}

// SOURCE TARGET TYPE FLAGS DATA. An empty source is the target itself.
int mount_at(char **args) { return mount_on(resolve(args[1], MUST_EXIST), args[0], args[2], number(args[3]), args[4]); }

// SOURCE TARGET DEVICE:INODE. Binds the source by its descriptor, and only if it is still that file.
int bind_checked(char **args) {
  char identity[48], path[32];
  struct stat file;
  int source = open(args[0], O_PATH | O_CLOEXEC);
  if (source < 0 || fstat(source, &file) < 0) file = (struct stat){0};
  snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
  if (strcmp(identity, args[2]) != 0) fail("a volume's path was replaced after it was checked");
  snprintf(path, sizeof path, "/proc/self/fd/%d", source);
  return closing(source, mount_on(resolve(args[1], MUST_EXIST), path, NULL, MS_BIND | MS_REC, NULL));
}

// TARGET, which is a mount point.
int read_only(char **args) {
  struct statvfs now;
  int fd = resolve(args[0], MUST_EXIST);
  if (fd < 0) return -1;
  if (fstatvfs(fd, &now) < 0) return closing(fd, -1);
  // The kernel refuses to drop what the host has set. These flags have the same values for both calls.
  unsigned long kept = now.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  return mount_on(fd, "", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL);
}

// TARGET, with the mounts below it. Linux has this since 5.12.
int read_only_tree(char **args) {
  struct { uint64_t set, clear, propagation, user_namespace; } change = {.set = MS_RDONLY};
  int fd = resolve(args[0], MUST_EXIST);
  return fd < 0 ? -1 : closing(fd, syscall(MOUNT_SETATTR, fd, "", AT_EMPTY_PATH | WHOLE_TREE, &change, sizeof change));
}

static pid_t start_helper(char **argv) {
  pid_t pid = fork();
  if (pid != 0) return pid;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && detach_stdio() == 0) execv(argv[0], argv);
  _exit(EXIT_LAUNCHER);
}

// (MOUNT_POINT COUNT COMMAND…)… Starts all the FUSE servers, and waits until each has mounted.
int mount_fuse(char **args) {
  struct { const char *point; pid_t pid; } servers[128];
  struct stat here, there;
  size_t count = 0, total = 0;
  while (args[total]) total++;
  for (size_t at = 0, length; at < total; at += length + 2) {
    if (total - at < 3 || (length = number(args[at + 1])) > total - at - 2 || !length || count == COUNT(servers))
      fail("the plan is cut short");
    char **argv = memmove(args + at + 1, args + at + 2, length * sizeof *args);
    argv[length] = NULL;
    servers[count].point = args[at];
    if ((servers[count++].pid = start_helper(argv)) < 0) return -1;
  }
  if (stat(".", &here) < 0) return -1;
  for (size_t i = 0; i < count; i++)
    while (stat(servers[i].point, &there) < 0 || there.st_dev == here.st_dev) {
      if (waitpid(servers[i].pid, NULL, WNOHANG) != 0) fail("squashfuse could not mount the image");
      usleep(250);
    }
  return 0;
}

// The current directory becomes the root, and the host's files go out of reach.
int pivot(char **args) {
  return syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ? -1 : chdir("/");
}
