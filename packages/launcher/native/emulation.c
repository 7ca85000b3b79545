// Users and groups for a container that has one real id. A seccomp filter sends the id calls to the emulator, a
// process outside the container. It only answers: it grants no right that the process did not have.
#include "launcher.h"
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/uio.h>

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#define OLD_CHOWN_CALLS SYS_chown, SYS_lchown,
#else
#define OWN_ARCH AUDIT_ARCH_AARCH64
#define OLD_CHOWN_CALLS
#endif

// Since Linux 6.6 this halves the time of an answer. Older headers lack it.
#define SET_NOTIFY_FLAGS _IOW('!', 4, uint64_t)

enum { USER, GROUP };
enum { REAL, EFFECTIVE, SAVED };
enum { MAX_GROUPS = 256, MAX_CREDENTIALS = 4096 };
#define UNCHANGED ((uint32_t)-1)

struct credentials {
  uint32_t ids[2][3], group_count, groups[MAX_GROUPS];
  uint32_t keeps_capabilities, is_nested;
};

// A process carries its place in this table in a limit that Linux no longer uses, so children inherit it.
#define INDEX_LIMIT RLIMIT_LOCKS
static struct credentials table[MAX_CREDENTIALS];
static size_t table_size = 1;
static bool may_switch[2];
static int to_emulator = -1;

static struct credentials credentials_of(pid_t pid) {
  struct rlimit limit = {0};
  prlimit(pid, INDEX_LIMIT, NULL, &limit);
  return table[limit.rlim_max - limit.rlim_cur < table_size ? limit.rlim_max - limit.rlim_cur : 0];
}

static long commit(pid_t pid, const struct credentials *wanted) {
  size_t index = 0;
  while (index < table_size && memcmp(&table[index], wanted, sizeof *wanted) != 0) index++;
  if (index == MAX_CREDENTIALS) return -EAGAIN;
  if (index == table_size) table[table_size++] = *wanted;
  struct rlimit limit;
  if (prlimit(pid, INDEX_LIMIT, NULL, &limit) < 0) return -errno;
  limit.rlim_cur = limit.rlim_max - index;
  return prlimit(pid, INDEX_LIMIT, &limit, NULL) < 0 ? -errno : 0;
}

static long copy(ssize_t (*call)(pid_t, const struct iovec *, unsigned long, const struct iovec *, unsigned long, unsigned long),
                 pid_t pid, void *ours, uint64_t theirs, size_t size) {
  struct iovec local = {ours, size}, remote = {(void *)theirs, size};
  return call(pid, &local, 1, &remote, 1, 0) == (ssize_t)size ? 0 : -EFAULT;
}

static bool is_privileged(const struct credentials *now, int kind) {
  return may_switch[kind] && (now->ids[USER][EFFECTIVE] == 0 || now->keeps_capabilities);
}

static long set_three(pid_t pid, struct credentials now, int kind, uint32_t real, uint32_t effective, uint32_t saved) {
  struct credentials next = now;
  const uint32_t wanted[] = {real, effective, saved}, *has = now.ids[kind];
  for (int i = REAL; i <= SAVED; i++) {
    if (wanted[i] == UNCHANGED) continue;
    bool is_own = wanted[i] == has[REAL] || wanted[i] == has[EFFECTIVE] || wanted[i] == has[SAVED];
    if (!is_own && !is_privileged(&now, kind)) return -EPERM;
    next.ids[kind][i] = wanted[i];
  }
  return commit(pid, &next);
}

static long set_groups(pid_t pid, struct credentials now, uint32_t count, uint64_t address) {
  if (!is_privileged(&now, GROUP)) return -EPERM;
  if (count > MAX_GROUPS) return -EINVAL;
  memset(now.groups, 0, sizeof now.groups);
  now.group_count = count;
  return copy(process_vm_readv, pid, now.groups, address, count * sizeof *now.groups) ?: commit(pid, &now);
}

static long get_groups(pid_t pid, struct credentials now, uint32_t room, uint64_t address) {
  if (room == 0) return now.group_count;
  if (room < now.group_count) return -EINVAL;
  return copy(process_vm_writev, pid, now.groups, address, now.group_count * sizeof *now.groups) ?: now.group_count;
}

static long answer(pid_t pid, struct credentials now, int call, const __u64 *args) {
  int kind = call == SYS_getgid || call == SYS_getegid || call == SYS_getresgid || call == SYS_setgid ||
             call == SYS_setregid || call == SYS_setresgid || call == SYS_setfsgid;
  uint32_t *ids = now.ids[kind], first = args[0], second = args[1];
  switch (call) {
  case SYS_getuid: case SYS_getgid:
    return ids[REAL];
  case SYS_geteuid: case SYS_getegid: case SYS_setfsuid: case SYS_setfsgid:
    return ids[EFFECTIVE];
  case SYS_getresuid: case SYS_getresgid:
    for (int i = REAL; i <= SAVED; i++)
      if (copy(process_vm_writev, pid, &ids[i], args[i], sizeof *ids)) return -EFAULT;
    return 0;
  case SYS_setuid: case SYS_setgid:
    if (first == UNCHANGED) return -EINVAL;
    if (is_privileged(&now, kind)) return set_three(pid, now, kind, first, first, first);
    return set_three(pid, now, kind, UNCHANGED, first, UNCHANGED);
  case SYS_setreuid: case SYS_setregid: {
    bool saves = first != UNCHANGED || (second != UNCHANGED && second != ids[REAL]);
    return set_three(pid, now, kind, first, second, !saves ? UNCHANGED : second == UNCHANGED ? ids[EFFECTIVE] : second);
  }
  case SYS_setresuid: case SYS_setresgid:
    return set_three(pid, now, kind, first, second, args[2]);
  case SYS_getgroups:
    return get_groups(pid, now, first, args[1]);
  case SYS_setgroups:
    return set_groups(pid, now, first, args[1]);
  }
  return -ENOSYS;
}

static void let_through(int listener, uint64_t id) {
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &(struct seccomp_notif_resp){.id = id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

// The first program that a process runs after it has given up root gets a user namespace in which files are its own.
static void on_exec(int listener, const struct seccomp_notif *request, struct credentials now) {
  pid_t pid = request->pid;
  uint32_t uid = now.ids[USER][EFFECTIVE], gid = now.ids[GROUP][EFFECTIVE];
  bool nests = !now.is_nested && uid != 0 && now.ids[USER][REAL] != 0;
  if (now.keeps_capabilities) {
    now.keeps_capabilities = false;
    commit(pid, &now);
  }
  bool is_traced = nests && begin_trace(pid) == 0;
  let_through(listener, request->id);
  if (!is_traced || (pid = await_exec(pid)) < 0) return;
  now.ids[USER][SAVED] = uid;
  now.ids[GROUP][SAVED] = gid;
  now.is_nested = true;
  commit(pid, &now);
  nest(pid, uid, gid);
}

static void on_call(int listener) {
  struct seccomp_notif request = {0};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0) return;
  struct credentials now = credentials_of(request.pid);
  int call = request.data.nr;
  if (call == SYS_execve || call == SYS_execveat) return on_exec(listener, &request, now);
  if (call == SYS_prctl) {
    // setpriv asks for this, so that it can change its group after its user.
    if (now.ids[USER][EFFECTIVE] == 0) now.keeps_capabilities = request.data.args[1] != 0;
    commit(request.pid, &now);
    return let_through(listener, request.id);
  }
  long result = answer(request.pid, now, call, request.data.args);
  struct seccomp_notif_resp response = {.id = request.id, .val = result < 0 ? 0 : result, .error = result < 0 ? result : 0};
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

// PID MAY_SET_UID MAY_SET_GID UID GID GROUP… The emulator ends with the last process that it serves, or with PID,
// where 0 is this launcher.
int start_emulator(char **args) {
  for (int kind = USER; kind <= GROUP; kind++) {
    may_switch[kind] = number(args[1 + kind]);
    for (int i = REAL; i <= SAVED; i++) table->ids[kind][i] = number(args[3 + kind]);
  }
  for (char **group = args + 5; *group && table->group_count < MAX_GROUPS; group++)
    table->groups[table->group_count++] = number(*group);
  table->is_nested = table->ids[USER][REAL] != 0;

  int pair[2], listener, lifeline = syscall(SYS_pidfd_open, (pid_t)number(args[0]) ?: getpid(), 0);
  if (lifeline < 0 || commit(0, table) < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) return -1;
  pid_t child = fork();
  if (child < 0) return -1;
  close(pair[child == 0]);
  if (child > 0) {
    to_emulator = pair[1];
    return close(lifeline);
  }
  struct pollfd waits[] = {{pair[0], POLLIN, 0}, {lifeline, POLLIN, 0}};
  if (detach_stdio() < 0 || poll(waits, 2, -1) < 0 || waits[1].revents) _exit(0);
  if (receive_descriptors(pair[0], &listener, 1) < 0) _exit(0);
  ioctl(listener, SET_NOTIFY_FLAGS, 1);
  waits[0].fd = listener;
  while (poll(waits, 2, -1) > 0 && waits[0].revents == POLLIN && !waits[1].revents) on_call(listener);
  _exit(0);
}

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define LOAD_HIGH(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member) + 4)
#define IF(value, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, then, otherwise)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW RETURN(SECCOMP_RET_ALLOW)
#define ASK RETURN(SECCOMP_RET_USER_NOTIF)
#define PRETEND RETURN(SECCOMP_RET_ERRNO) // an error of 0 is a success

static const int ASKED[] = {
    SYS_getuid, SYS_geteuid, SYS_getresuid, SYS_setuid, SYS_setreuid, SYS_setresuid, SYS_setfsuid, SYS_getgroups, SYS_execve,
    SYS_getgid, SYS_getegid, SYS_getresgid, SYS_setgid, SYS_setregid, SYS_setresgid, SYS_setfsgid, SYS_setgroups, SYS_execveat,
};
static const int CHOWN_CALLS[] = {OLD_CHOWN_CALLS SYS_fchown, SYS_fchownat};

// PAM resets every limit at `su`, which must not reach the one that carries the credentials.
static const struct sock_filter BY_ARGUMENT[] = {
    IF(SYS_prctl, 0, 4), LOAD(args[0]), IF(PR_SET_KEEPCAPS, 0, 1), ASK, ALLOW,
    IF(SYS_setrlimit, 0, 4), LOAD(args[0]), IF(INDEX_LIMIT, 0, 1), PRETEND, ALLOW,
    IF(SYS_prlimit64, 0, 7), LOAD(args[1]), IF(INDEX_LIMIT, 0, 5), LOAD(args[2]), IF(0, 0, 2), LOAD_HIGH(args[2]), IF(0, 1, 0), PRETEND,
    ALLOW,
};

// MAY_CHOWN. From here on the emulator answers this process and its children.
int emulate(char **args) {
  struct sock_filter filter[128] = {LOAD(arch), IF(OWN_ARCH, 1, 0), ALLOW, LOAD(nr)};
  unsigned short size = 4;
  for (size_t i = 0; i < COUNT(ASKED); i++) {
    filter[size++] = (struct sock_filter)IF(ASKED[i], 0, 1);
    filter[size++] = (struct sock_filter)ASK;
  }
  for (size_t i = 0; number(args[0]) && i < COUNT(CHOWN_CALLS); i++) {
    filter[size++] = (struct sock_filter)IF(CHOWN_CALLS[i], 0, 1);
    filter[size++] = (struct sock_filter)PRETEND;
  }
  memcpy(filter + size, BY_ARGUMENT, sizeof BY_ARGUMENT);
  struct sock_fprog program = {size + COUNT(BY_ARGUMENT), filter};
  // Without the second flag, kernels before 5.16 slow every filtered process with a Spectre mitigation.
  int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  return listener < 0 || send_descriptors(to_emulator, &listener, 1) < 0 ? -1 : close(listener);
}
