// The steps that make a pod's network, and the process that holds it. That outlives podferry, as containers do.
#include "network.h"
#include <linux/netlink.h>
#include <sys/resource.h>

enum { LOOK_MS = 2000, DRAIN_MS = 1000 };
// Where `--attach` finds what it passes on.
enum { COMMANDS_FD = 3, PACKETS_FD = 4 };

static struct host_port host_ports[256];
static size_t host_port_count;

// PATH FD
int keep_open(char **args) { return move_descriptor(open(args[0], O_RDONLY), number(args[1])); }

size_t hex_bytes(const char *text, uint8_t *bytes, size_t room) {
  size_t size = 0;
  while (size < room && 2 * size + 1 < strlen(text) && sscanf(text + 2 * size, "%2hhx", bytes + size) == 1) size++;
  return size;
}

// PURPOSE MESSAGE. One request to the kernel's routing, in hexadecimal.
int netlink(char **args) {
  union {
    uint8_t bytes[1024];
    struct {
      struct nlmsghdr header;
      int error;
    };
  } message;
  int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
  if (send(fd, &message, hex_bytes(args[1], message.bytes, sizeof message), 0) < 0 || recv(fd, &message, sizeof message, 0) < 0) return -1;
  close(fd);
  return (errno = -message.error) ? -1 : 0;
}

// PORT TYPE ADDRESS POD_PORT. Taken in the host's network.
int host_port(char **args) {
  endpoint address;
  int type = number(args[1]), fd = socket(AF_INET, type, 0);
  errno = EINVAL;
  if (host_port_count == COUNT(host_ports) || !parse_endpoint(args[2], number(args[0]), &address)) return -1;
  if (type == SOCK_STREAM) setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(fd, &address.any, sizeof address) < 0 || (type == SOCK_STREAM && listen(fd, SOMAXCONN) < 0)) return -1;
  host_ports[host_port_count++] = (struct host_port){fd, number(args[3])};
  return 0;
}

// Each line holds a command after a "!". Node sends a socket with a line, and waits to hear that it has arrived.
static void *read_commands(void *argument) {
  int fd = (intptr_t)argument, passed = -1;
  char text[8192];
  size_t held = 0;
  for (ssize_t size; (size = receive_with_descriptor(fd, text + held, sizeof text - held, &passed)) > 0;) {
    char *line = text;
    held += size;
    for (char *end; (end = memchr(line, '\n', text + held - line)); line = end + 1) {
      *end = 0;
      bool has_socket = strstr(line, "\"NODE_HANDLE\"");
      if (has_socket) dprintf(fd, "{\"cmd\":\"NODE_HANDLE_ACK\"}\n");
      char *command = strchr(line, '!');
      if (command) obey(strsep(&(char *){command + 1}, "\""), has_socket ? passed : -1);
      if (has_socket) passed = -1;
    }
    memmove(text, line, held -= line - text);
  }
  close(fd);
  return NULL;
}

// False for a caller that passes nothing, which is how podferry says that the pod has ended.
static bool attach_router(int caller) {
  static int attached = -1;
  int fds[2];
  if (receive_descriptors(caller, fds, 2) < 0) return errno != ENOMSG;
  close(attached);
  attached = caller;
  for (int i = 0; i < 2; i++) {
    fcntl(fds[i], F_SETFL, 0);
    shutdown(ROUTER_FD + i, SHUT_RDWR);
    dup2(fds[i], ROUTER_FD + i);
    in_thread(i ? inject_packets : read_commands, (void *)(intptr_t)fds[i]);
  }
  return true;
}

// SOCKET POD_ADDRESS GATEWAY_ADDRESS ENDS_WITH_INPUT. It also ends when its socket has been removed.
int hold_network(char **args) {
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
  pod_address = inet_addr(args[1]);
  gateway_address = inet_addr(args[2]);
  // So that no socket gets these numbers before a router has come.
  if (dup2(POD_NETWORK_FD, ROUTER_FD) < 0 || dup2(POD_NETWORK_FD, ROUTER_PACKETS_FD) < 0) return -1;
  // Under Docker the holder is root, and podferry is not. The directory keeps others out.
  umask(0);
  unlink(args[0]);
  int syns = open_tcp();
  if (syns < 0 || open_udp() < 0) return -1;
  int listener = open_socket(args[0], true);
  if (listener < 0) return -1;
  for (struct host_port *port = host_ports; port < host_ports + host_port_count; port++) {
    int type;
    getsockopt(port->socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (type == SOCK_DGRAM) add_udp_host_port(port);
    else if (!in_thread(serve_host_port, port)) return -1;
  }
  if (!in_thread(serve_udp, NULL)) return -1;
  report("started");
  struct pollfd waits[] = {{syns, POLLIN, 0}, {listener, POLLIN, 0}, {number(args[3]) ? STDIN_FILENO : -1, POLLIN, 0}};
  while (poll(waits, COUNT(waits), LOOK_MS) > 0 ? !waits[2].revents : access(args[0], F_OK) == 0) {
    if (waits[0].revents) take_syn(syns);
    if (waits[1].revents && !attach_router(accept(listener, NULL, NULL))) break;
  }
  // What a container sent just before its end is still on its way.
  for (int ms = 0; ms < DRAIN_MS && open_streams() > 0; ms++) usleep(1000);
  _exit(0);
}

// Stays until the holder or podferry has gone, or another has attached.
int attach_to_network(const char *dir, const char *name) {
  int holder = chdir(dir) < 0 ? -1 : open_socket(name, false);
  if (holder < 0 || send_descriptors(holder, (int[]){COMMANDS_FD, PACKETS_FD}, 2) < 0) return EXIT_LAUNCHER;
  close(COMMANDS_FD);
  close(PACKETS_FD);
  return poll((struct pollfd[]){{holder, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}, 2, -1) < 0;
}
