// Nobody but root can enter a container that a setuid Apptainer has made. So a server inside it runs each exec, with
// the caller's own descriptors and plan.
#include "launcher.h"
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/un.h>

static const int PASSED[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, PLAN_FD, REPORT_FD};

int open_socket(const char *name, bool listens) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", name);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr *generic = (struct sockaddr *)&address;
  if (!listens) return connect(fd, generic, sizeof address) < 0 ? -1 : fd;
  return bind(fd, generic, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ? -1 : fd;
}

// NAME. Taken outside the container, which then has no path to the socket.
int listen_at(char **args) { return move_descriptor(open_socket(args[0], true), LISTENER_FD); }

// Waits for one of these signals, which it returns, or for the socket to be readable, when it returns 0.
static int await_signal(int socket, const int *numbers) {
  sigset_t wanted;
  struct signalfd_siginfo info = {0};
  sigemptyset(&wanted);
  while (*numbers) sigaddset(&wanted, *numbers++);
  struct pollfd waits[] = {{signalfd(-1, &wanted, SFD_CLOEXEC), POLLIN, 0}, {socket, POLLIN, 0}};
  if (poll(waits, 2, -1) > 0 && waits[0].revents && read(waits[0].fd, &info, sizeof info) < 0) info.ssi_signo = 0;
  close(waits[0].fd);
  return info.ssi_signo;
}

// The caller sends a byte for each signal, and gets one: the exit code.
static _Noreturn void serve_one(int caller) {
  int fds[COUNT(PASSED)], status;
  if (receive_descriptors(caller, fds, COUNT(fds)) < 0) _exit(0);
  pid_t command = fork();
  if (command < 0) _exit(0);
  if (command == 0) {
    setsid();
    // Out of the way first: they may have arrived at the numbers that they are to get.
    for (size_t i = 0; i < COUNT(fds); i++) fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, 32);
    for (size_t i = 0; i < COUNT(fds); i++) dup2(fds[i], PASSED[i]);
    follow_plan();
  }
  for (size_t i = 0; i < COUNT(fds); i++) close(fds[i]);
  unsigned char byte;
  while (waitpid(command, &status, WNOHANG) == 0) {
    if (await_signal(caller, (int[]){SIGCHLD, 0})) continue;
    kill(-command, read(caller, &byte, 1) == 1 ? byte : SIGKILL);
  }
  byte = exit_code(status);
  _exit(send(caller, &byte, 1, MSG_NOSIGNAL) < 0);
}

int serve(char **args) {
  // A child that sends no signal when it ends is one that the command's own wait() does not see.
  long server = syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (server != 0) return server < 0 ? -1 : close(LISTENER_FD);
  if (detach_stdio() < 0) _exit(0);
  signal(SIGCHLD, SIG_IGN);
  for (int caller;; close(caller)) {
    if ((caller = accept4(LISTENER_FD, NULL, NULL, SOCK_CLOEXEC)) < 0) _exit(0);
    if (fork() != 0) continue;
    signal(SIGCHLD, SIG_DFL);
    close(LISTENER_FD);
    serve_one(caller);
  }
}

int call_server(const char *dir, const char *name) {
  // A socket's path must be short.
  int server = chdir(dir) < 0 ? -1 : open_socket(name, false);
  if (server < 0 || send_descriptors(server, PASSED, COUNT(PASSED)) < 0) fail("cannot enter the container: %m");
  unsigned char byte;
  while ((byte = await_signal(server, (int[]){SIGINT, SIGQUIT, SIGHUP, SIGWINCH, 0}))) send(server, &byte, 1, MSG_NOSIGNAL);
  return read(server, &byte, 1) == 1 ? byte : 128 + SIGKILL;
}
