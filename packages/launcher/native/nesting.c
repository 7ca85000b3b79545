// Moves a process into a user namespace where the container's one real id appears as the user that it has become.
// Only a process with one thread can do that, and only by itself, so it is made to just after exec.
#include "launcher.h"
#include <elf.h>
#include <linux/capability.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__)
#define WITH_SYSCALL(word) (((word) & ~0xffffL) | 0x050f)
#define PC rip
#define SP rsp
#define CALL rax
#define RESULT rax
#define FIRST rdi
#define SECOND rsi
#else
#define WITH_SYSCALL(word) (((word) & ~0xffffffffL) | 0xd4000001)
#define PC pc
#define SP sp
#define CALL regs[8]
#define RESULT regs[0]
#define FIRST regs[0]
#define SECOND regs[1]
#endif

typedef struct user_regs_struct registers;

int begin_trace(pid_t thread) { return ptrace(PTRACE_SEIZE, thread, 0, PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD); }

static long signal_to_pass(int status) { return status >> 16 ? 0 : WSTOPSIG(status); }

// Returns the process, stopped in its new program. If the exec failed, lets it go and returns -1.
pid_t await_exec(pid_t thread) {
  int status;
  ptrace(PTRACE_INTERRUPT, thread, 0, 0);
  // A thread that execs takes over its process's id.
  pid_t pid = waitpid(-1, &status, __WALL);
  if (pid < 0 || !WIFSTOPPED(status)) return -1;
  if (status >> 16 == PTRACE_EVENT_EXEC) return pid;
  ptrace(PTRACE_DETACH, pid, 0, signal_to_pass(status));
  return -1;
}

// To the next entry to a system call, or exit from one.
static int advance(pid_t pid) {
  long signal = 0;
  for (int status;; signal = signal_to_pass(status)) {
    ptrace(PTRACE_SYSCALL, pid, 0, signal);
    if (waitpid(pid, &status, __WALL) < 0 || !WIFSTOPPED(status)) return -1;
    if (WSTOPSIG(status) == (SIGTRAP | 0x80)) return 0;
  }
}

static int transfer(int request, pid_t pid, registers *values) {
  return ptrace(request, pid, NT_PRSTATUS, &(struct iovec){values, sizeof *values});
}

static long call_in(pid_t pid, registers values, long call, long first, long second) {
  values.CALL = call;
  values.FIRST = first;
  values.SECOND = second;
  if (transfer(PTRACE_SETREGSET, pid, &values) < 0 || advance(pid) < 0 || advance(pid) < 0) return -1;
  return transfer(PTRACE_GETREGSET, pid, &values) < 0 ? -1 : (long)values.RESULT;
}

static void map(pid_t pid, const char *file, unsigned id) {
  char path[64], line[32];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  snprintf(line, sizeof line, "%u 0 1", id);
  write_text(path, line);
}

// It has every capability in the new namespace, where a real user would have none.
static void drop_capabilities(pid_t pid, registers start) {
  struct {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct data[2];
  } none = {.header.version = _LINUX_CAPABILITY_VERSION_3};
  uintptr_t address = start.SP - 256;
  if (process_vm_writev(pid, &(struct iovec){&none, sizeof none}, 1, &(struct iovec){(void *)address, sizeof none}, 1, 0) > 0)
    call_in(pid, start, SYS_capset, address, address + sizeof none.header);
}

void nest(pid_t pid, unsigned uid, unsigned gid) {
  registers start;
  if (advance(pid) == 0 && transfer(PTRACE_GETREGSET, pid, &start) == 0) {
    errno = 0;
    long word = ptrace(PTRACE_PEEKTEXT, pid, start.PC, 0);
    if (!errno && ptrace(PTRACE_POKETEXT, pid, start.PC, WITH_SYSCALL(word)) == 0) {
      if (call_in(pid, start, SYS_unshare, CLONE_NEWUSER, 0) == 0) {
        map(pid, "uid_map", uid);
        map(pid, "gid_map", gid);
        drop_capabilities(pid, start);
      }
      ptrace(PTRACE_POKETEXT, pid, start.PC, word);
      transfer(PTRACE_SETREGSET, pid, &start);
    }
  }
  // If it was killed meanwhile, its parent learns of that only once we have waited for it.
  if (ptrace(PTRACE_DETACH, pid, 0, 0) < 0) waitpid(pid, NULL, __WALL);
}
