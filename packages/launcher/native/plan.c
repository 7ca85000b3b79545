// A plan is a list of words, each ended by NUL. A step is its name, the number of its arguments, and those.
// A name that begins with "?" may fail.
#include "launcher.h"
#include <stdarg.h>

enum { MAX_PLAN_BYTES = 16 << 20 };

static const struct {
  const char *name;
  step *run;
  unsigned least_args;
  int subject; // the argument that an error names, or -1
} STEPS[] = {
    {"user-namespace", user_namespace, 4, -1},
    {"map-self", map_self, 2, -1},
    {"unshare", unshare_namespaces, 1, -1},
    {"join", join, 2, 0},
    {"join-owner", join_owner, 1, 0},
    {"undumpable", undumpable, 0, -1},
    {"stay", stay, 0, -1},
    {"hostname", set_hostname, 1, 0},
    {"keyring", new_keyring, 0, -1},
    {"directory", make_directory, 1, 0},
    {"file", make_file, 1, 0},
    {"symlink", make_symlink, 3, 2},
    {"mount", mount_at, 5, 1},
    {"bind-checked", bind_checked, 3, 1},
    {"read-only", read_only, 1, 0},
    {"read-only-tree", read_only_tree, 1, 0},
    {"fuse", mount_fuse, 2, 0},
    {"pivot", pivot, 0, -1},
    {"chdir", change_directory, 1, 0},
    {"write", write_file, 2, 0},
    {"print", print_file, 1, 0},
    {"ids", set_ids, 2, 0},
    {"capabilities", keep_capabilities, 1, -1},
    {"no-new-privs", no_new_privs, 0, -1},
    {"share-stdio", share_stdio, 0, -1},
    {"env", set_environment, 0, -1},
    {"inherit", inherit_environment, 0, -1},
    {"exec", execute, 1, 0},
    {"hand-over", hand_over, 2, 1},
    {"pause", pause_until_stopped, 0, -1},
    {"supervise", supervise, 1, -1},
    {"show-processes", show_processes, 0, -1},
    {"reap", reap, 1, -1},
    {"emulator", start_emulator, 5, -1},
    {"emulate", emulate, 1, -1},
    {"listen", listen_at, 1, 0},
    {"serve", serve, 0, -1},
    {"keep-open", keep_open, 2, 0},
    {"netlink", netlink, 2, 0},
    {"host-port", host_port, 4, 0},
    {"keep-host-network", keep_host_network, 0, -1},
    {"hold-network", hold_network, 4, -1},
};

static char *text, **words;

void report(const char *line) { dprintf(REPORT_FD, "%s\n", line); }

void fail(const char *format, ...) {
  char message[1024];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  // The report has a line for each fact, and a path may hold a newline.
  for (char *at = message; (at = strchr(at, '\n'));) *at = ' ';
  if (dprintf(REPORT_FD, "failed %s\n", message) < 0) dprintf(STDERR_FILENO, "podferry-launcher: %s\n", message);
  _exit(EXIT_LAUNCHER);
}

unsigned long long number(const char *word) {
  char *end;
  errno = 0;
  unsigned long long value = strtoull(word, &end, 10);
  if (errno || *end || *word < '0' || *word > '9') fail("the plan has \"%s\" for a number", word);
  return value;
}

static size_t read_words(void) {
  size_t size = 0, count = 0;
  // Only the pages that the plan fills are ever touched.
  if (!(text = malloc(MAX_PLAN_BYTES))) fail("reading the plan: %m");
  for (ssize_t got; (got = read(PLAN_FD, text + size, MAX_PLAN_BYTES - size)); size += got)
    if (got < 0) fail("reading the plan: %m");
  close(PLAN_FD);
  if (size == MAX_PLAN_BYTES) fail("argument list too long");
  if (size > 0 && text[size - 1]) fail("the plan is cut short");
  for (size_t at = 0; at < size; at++) count += !text[at];
  if (!(words = calloc(count + 1, sizeof *words))) fail("reading the plan: %m");
  for (size_t at = 0, index = 0; at < size; at += strlen(text + at) + 1) words[index++] = text + at;
  return count;
}

static void take_step(const char *name, char **args, size_t count) {
  bool optional = *name == '?';
  name += optional;
  for (size_t i = 0; i < COUNT(STEPS); i++) {
    if (strcmp(STEPS[i].name, name) != 0 || count < STEPS[i].least_args) continue;
    if (STEPS[i].run(args) >= 0 || optional) return;
    if (STEPS[i].subject < 0) fail("%s: %m", name);
    fail("%s %s: %m", name, args[STEPS[i].subject]);
  }
  fail("the plan has an unknown step: %s with %zu arguments", name, count);
}

void follow_plan(void) {
  fcntl(REPORT_FD, F_SETFD, FD_CLOEXEC);
  size_t total = read_words();
  for (size_t at = 0; at < total;) {
    if (total - at < 2 || number(words[at + 1]) > total - at - 2) fail("the plan is cut short");
    const char *name = words[at];
    size_t count = number(words[at + 1]);
    // Moved down by one, the arguments make room for their NULL, and stay valid for later steps.
    char **args = memmove(words + at + 1, words + at + 2, count * sizeof *words);
    args[count] = NULL;
    take_step(name, args, count);
    at += count + 2;
  }
  _exit(0);
}
