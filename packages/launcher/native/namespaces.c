#include "launcher.h"
#include <linux/keyctl.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>

static int write_map(pid_t pid, const char *file, char *map, char *program) {
  char path[64], pid_text[16];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  if (!*program) return write_text(path, map);
  snprintf(pid_text, sizeof pid_text, "%d", pid);
  char *argv[1024] = {program, pid_text}, *rest;
  size_t count = 2;
  for (char *word = strtok_r(map, " \n", &rest); word && count < COUNT(argv) - 1; word = strtok_r(NULL, " \n", &rest))
    argv[count++] = word;
  execv(program, argv);
  return -1;
}

// UID_MAP GID_MAP NEWUIDMAP NEWGIDMAP. A map of several ids must be written from the namespace outside: by those
// setuid programs or, where they are left empty, by root.
int user_namespace(char **args) {
  pid_t self = getpid(), writers[2];
  int gate[2], status, result = 0;
  if (pipe2(gate, O_CLOEXEC) < 0) return -1;
  for (int i = 0; i < 2; i++) {
    if ((writers[i] = fork()) < 0) return -1;
    if (writers[i] > 0) continue;
    close(gate[1]);
    if (read(gate[0], &(char){0}, 1) != 1) _exit(1);
    _exit(write_map(self, i ? "gid_map" : "uid_map", args[i], args[2 + i]) < 0);
  }
  if (unshare(CLONE_NEWUSER) < 0 || write(gate[1], "go", 2) < 0) return -1;
  close(gate[0]);
  close(gate[1]);
  for (int i = 0; i < 2; i++)
    if (waitpid(writers[i], &status, 0) < 0 || status != 0) result = -1;
  errno = EPERM;
  return result;
}

// UID GID. A new user namespace, in which the only ids are these, and they are ours.
int map_self(char **args) {
  char uid_map[64], gid_map[64];
  // Not getuid(), which may be emulated by now.
  struct stat self;
  if (stat("/proc/self/", &self) < 0) return -1;
  snprintf(uid_map, sizeof uid_map, "%llu %u 1", number(args[0]), self.st_uid);
  snprintf(gid_map, sizeof gid_map, "%llu %u 1", number(args[1]), self.st_gid);
  if (unshare(CLONE_NEWUSER) < 0 || write_text("/proc/self/setgroups", "deny") < 0) return -1;
  return write_text("/proc/self/uid_map", uid_map) < 0 ? -1 : write_text("/proc/self/gid_map", gid_map);
}

// FLAGS
int unshare_namespaces(char **args) { return unshare(number(args[0])); }

static int enter(int fd, const char *ours) {
  struct stat wanted, current;
  if (fd < 0 || fstat(fd, &wanted) < 0) return -1;
  bool is_in = stat(ours, &current) == 0 && current.st_ino == wanted.st_ino;
  int result = is_in ? 0 : setns(fd, 0);
  close(fd);
  return result;
}

// NAMESPACE OURS. Does nothing if the two are the same.
int join(char **args) { return enter(open(args[0], O_RDONLY | O_CLOEXEC), args[1]); }

// NAMESPACE. Joins the user namespace that owns it: the container's process may since have moved to a nested one.
int join_owner(char **args) {
  int fd = open(args[0], O_RDONLY | O_CLOEXEC);
  if (fd < 0) return -1;
  int owner = ioctl(fd, NS_GET_USERNS);
  close(fd);
  return enter(owner, "/proc/self/ns/user");
}

// For a process that the container's own will see while it still has the host's files. It holds until exec.
int undumpable(char **args) { return prctl(PR_SET_DUMPABLE, 0); }

// Keeps its namespaces and FUSE servers for others to use, until its input ends.
int stay(char **args) {
  report("started");
  return read(STDIN_FILENO, &(char){0}, 1);
}

// NAME
int set_hostname(char **args) { return sethostname(args[0], strlen(args[0])); }

// Leaves the session's keys, such as Kerberos tickets, behind.
int new_keyring(char **args) { return syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL); }
