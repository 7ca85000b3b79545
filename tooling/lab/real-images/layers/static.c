// The only file of lab/static. It prints what it was started with; after "wait" it stays until SIGTERM.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);

  char cwd[4096];
  const char *home = getenv("HOME");
  printf("hello from %d:%d in %s, HOME=%s\n", getuid(), getgid(), getcwd(cwd, sizeof cwd), home ? home : "(unset)");
  for (int i = 1; i < argc; i++) printf("argument: %s\n", argv[i]);
  printf("/bin/sh: %s\n", access("/bin/sh", F_OK) == 0 ? "present" : "absent");
  printf("/etc/hosts: %s\n", access("/etc/hosts", R_OK) == 0 ? "present" : "absent");
  fflush(stdout);

  int received;
  if (argc > 1 && strcmp(argv[1], "wait") == 0 && sigwait(&stop, &received) == 0) puts("stopped");
  return 0;
}
