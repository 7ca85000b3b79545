#include "launcher.h"

enum { MAX_DESCRIPTORS = 8 };

union control {
  struct cmsghdr header;
  char space[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
};

int send_descriptors(int socket, const int *fds, int count) { return send_with_descriptors(socket, ".", fds, count); }

int send_with_descriptors(int socket, const char *text, const int *fds, int count) {
  size_t size = count * sizeof *fds;
  union control control = {.space = {0}};
  control.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(&control.header), fds, size);
  struct iovec bytes = {(char *)text, strlen(text)};
  struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_SPACE(size)};
  return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

// Fails with ENOMSG at a byte that came without them.
int receive_descriptors(int socket, int *fds, int count) {
  size_t size = count * sizeof *fds;
  union control control = {.space = {0}};
  struct iovec byte = {&(char){0}, 1};
  struct msghdr message = {.msg_iov = &byte, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  errno = 0;
  if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) <= 0) return -1;
  errno = ENOMSG;
  if (control.header.cmsg_len != CMSG_LEN(size)) return -1;
  memcpy(fds, CMSG_DATA(&control.header), size);
  return 0;
}

// `fd` is set only if one came.
ssize_t receive_with_descriptor(int socket, void *bytes, size_t room, int *fd) {
  union control control = {.space = {0}};
  struct msghdr message = {.msg_iov = &(struct iovec){bytes, room}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  ssize_t size = recvmsg(socket, &message, 0);
  if (control.header.cmsg_len == CMSG_LEN(sizeof *fd)) memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
  return size;
}

// It then stays open across exec.
int move_descriptor(int fd, int wanted) {
  if (fd == wanted) return fcntl(fd, F_SETFD, 0);
  return fd < 0 || dup2(fd, wanted) < 0 ? -1 : close(fd);
}

int write_text(const char *path, const char *text) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0) return -1;
  ssize_t written = write(fd, text, strlen(text));
  close(fd);
  return written < 0 ? -1 : 0;
}

// A helper must neither write to the container's log nor keep it open.
int detach_stdio(void) {
  int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int fd = 0; fd <= 2; fd++)
    if (dup2(null, fd) < 0) return -1;
  close(REPORT_FD);
  return close(null);
}
