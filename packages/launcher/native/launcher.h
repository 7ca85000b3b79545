// The launcher makes the system calls that Node cannot. It follows a plan, and decides nothing: see ../src/plan.ts.
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Without arguments, the launcher finds these open.
enum { PLAN_FD = 6, REPORT_FD = 7, LISTENER_FD = 8, SUPERVISOR_FD = 9 };
enum { EXIT_LAUNCHER = 125 };

// A step gets its arguments, ended by NULL. It returns -1 and sets errno if it fails.
typedef int step(char **args);

step user_namespace, map_self, unshare_namespaces, join, join_owner;                   // namespaces.c
step undumpable, stay, set_hostname, new_keyring;                                      // namespaces.c
step make_directory, make_file, make_symlink, mount_at, mount_fuse, pivot;             // mounts.c
step bind_checked, read_only, read_only_tree;                                          // mounts.c
step change_directory, write_file, print_file, set_ids, keep_capabilities;             // process.c
step no_new_privs, share_stdio, set_environment, inherit_environment;                  // process.c
step execute, pause_until_stopped, hand_over;                                          // process.c
step supervise, show_processes, reap;                                                  // supervise.c
step start_emulator, emulate;                                                          // emulation.c
step listen_at, serve;                                                                 // exec-server.c
step keep_open, netlink, host_port, hold_network;                                      // network.c
step keep_host_network;                                                                // network-sockets.c

// plan.c
_Noreturn void follow_plan(void);
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report(const char *line);
unsigned long long number(const char *text);

// gate.c
int wait_at_gate(const char *path, char **command);
int record_exit(const char *path);

// process.c
_Noreturn void become(const char *program, char **args, char **environment);

// descriptors.c
int send_descriptors(int socket, const int *fds, int count);
int send_with_descriptors(int socket, const char *text, const int *fds, int count);
int receive_descriptors(int socket, int *fds, int count);
ssize_t receive_with_descriptor(int socket, void *bytes, size_t room, int *fd);
int move_descriptor(int fd, int wanted);
int write_text(const char *path, const char *text);
int detach_stdio(void);

int exit_code(int wait_status);                         // supervise.c
struct container {
  int proc;     // a /proc that lists its processes
  ino_t mounts; // its mount namespace, if that /proc lists others' too
};
bool is_member(struct container, long pid);             // memory.c
uint64_t memory_in_use(struct container, uint64_t limit); // memory.c
int begin_trace(pid_t thread);                          // nesting.c
pid_t await_exec(pid_t thread);                         // nesting.c
void nest(pid_t pid, unsigned uid, unsigned gid);       // nesting.c
int call_server(const char *dir, const char *name);     // exec-server.c
int open_socket(const char *name, bool listens);        // exec-server.c

// network.c
int attach_to_network(const char *dir, const char *name);
size_t hex_bytes(const char *text, uint8_t *bytes, size_t room);
