#include "launcher.h"
#include <grp.h>

static char *no_variables[] = {NULL}, **variables = no_variables;

// PATH
int change_directory(char **args) { return chdir(args[0]); }

// PATH TEXT
int write_file(char **args) { return write_text(args[0], args[1]); }

// PATH. Prints the start of a regular file, if there is one, and then a NUL.
int print_file(char **args) {
  static char text[1 << 20];
  struct stat file;
  int fd = open(args[0], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  ssize_t size = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) ? read(fd, text, sizeof text - 1) : 0;
  close(fd);
  text[size < 0 ? 0 : size] = 0;
  return dprintf(STDOUT_FILENO, "%s%c", text, 0);
}

// UID GID GROUP…
int set_ids(char **args) {
  static gid_t groups[NGROUPS_MAX];
  size_t count = 0;
  for (; args[count + 2] && count < COUNT(groups); count++) groups[count] = number(args[count + 2]);
  if (setgroups(count, groups) < 0 || setgid(number(args[1])) < 0 || setuid(number(args[0])) < 0) return -1;
  // A change of ids clears it.
  return prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// MASK. Sets the bounding set, which at exec gives root these capabilities and anyone else none.
int keep_capabilities(char **args) {
  unsigned long long kept = number(args[0]);
  for (int capability = 0; capability < 64 && prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
    if (!(kept >> capability & 1) && prctl(PR_CAPBSET_DROP, capability) < 0) return -1;
  return 0;
}

int no_new_privs(char **args) { return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); }

// Any user of the container must be able to open /dev/stdout. Nobody else has a path to these pipes.
int share_stdio(char **args) {
  struct stat file;
  for (int fd = 0; fd <= 2; fd++)
    if (fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode)) fchmod(fd, 0666);
  return 0;
}

// NAME=VALUE…
int set_environment(char **args) {
  variables = args;
  return 0;
}

static const char *find(char **list, const char *variable) {
  size_t length = strcspn(variable, "=");
  for (; *list; list++)
    if (strcspn(*list, "=") == length && strncmp(*list, variable, length) == 0) return *list + length;
  return NULL;
}

// NAME… Adds the launcher's own variables beneath those of "env", except these.
int inherit_environment(char **args) {
  size_t count = 0, own = 0;
  while (variables[count]) count++;
  while (environ[own]) own++;
  char **merged = calloc(count + own + 1, sizeof *merged);
  if (!merged) return -1;
  memcpy(merged, variables, count * sizeof *merged);
  for (char **entry = environ; *entry; entry++)
    if (!find(variables, *entry) && !find(args, *entry)) merged[count++] = *entry;
  variables = merged;
  return 0;
}

static int check_executable(const char *path) {
  struct stat file;
  if (stat(path, &file) < 0) return -1;
  errno = EACCES;
  return !S_ISDIR(file.st_mode) && file.st_mode & 0111 ? 0 : -1;
}

// The errors are worded as a kubelet's runtime words them.
static const char *find_program(const char *name) {
  static char path[PATH_MAX];
  if (strchr(name, '/')) {
    if (check_executable(name) == 0) return name;
    if (errno == ENOENT) fail("exec: \"%s\": stat %s: no such file or directory", name, name);
    fail("exec: \"%s\": permission denied", name);
  }
  // At each turn `at` is on the "=" or ":" before a directory.
  for (const char *at = find(variables, "PATH"); at && *at; at += strcspn(at + 1, ":") + 1) {
    int length = strcspn(at + 1, ":");
    int size = snprintf(path, sizeof path, "%.*s/%s", length ? length : 1, length ? at + 1 : ".", name);
    if (size < (int)sizeof path && check_executable(path) == 0) return path;
  }
  fail("exec: \"%s\": executable file not found in $PATH", name);
}

static void restore_signals(void) {
  sigset_t none;
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

// COMMAND… As with runc, a file that is found but cannot be run counts as started, and says why in its log.
int execute(char **args) {
  const char *program = find_program(args[0]);
  report("started");
  close(LISTENER_FD);
  close(SUPERVISOR_FD);
  restore_signals();
  become(program, args, variables);
}

void become(const char *program, char **args, char **environment) {
  execve(program, args, environment);
  char why[128];
  snprintf(why, sizeof why, "%m");
  *why |= 'a' - 'A';
  dprintf(STDERR_FILENO, "exec %s: %s\n", program, why);
  _exit(1);
}

// For the image that `doctor` runs, which has no other program.
int pause_until_stopped(char **args) {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  return sigwaitinfo(&stop, NULL);
}

// PLAN COMMAND… Runs another container runtime, in which a second launcher finds its plan and the report open.
int hand_over(char **args) {
  if (move_descriptor(open(args[0], O_RDONLY), PLAN_FD) < 0 || unlink(args[0]) < 0) return -1;
  fcntl(REPORT_FD, F_SETFD, 0);
  restore_signals();
  return execv(args[1], args + 1);
}
