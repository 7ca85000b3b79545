// Sockets in each of the three networks, and the choice between them.
#include "network.h"

enum { STACK_BYTES = 256 << 10 };

in_addr_t pod_address, gateway_address;
static int to_host[2];

static void *make_host_sockets(void *unused) {
  for (int kind[2]; read(to_host[1], kind, sizeof kind) > 0;) {
    int fd = socket(kind[0], kind[1], 0);
    if (write(to_host[1], &fd, sizeof fd) < 0) break;
  }
  return NULL;
}

// Leaves a thread behind in this network, since without root there is no way back into it.
int keep_host_network(char **args) {
  return socketpair(AF_UNIX, SOCK_SEQPACKET, 0, to_host) == 0 && in_thread(make_host_sockets, NULL) ? 0 : -1;
}

int host_socket(int family, int type) {
  static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
  int kind[] = {family, type}, fd;
  pthread_mutex_lock(&turn);
  bool is_made = write(to_host[0], kind, sizeof kind) > 0 && read(to_host[0], &fd, sizeof fd) > 0;
  pthread_mutex_unlock(&turn);
  return is_made ? fd : -1;
}

// Every other thread is in the pod's network.
int pod_socket(int type, int protocol) { return socket(AF_INET, type, protocol); }

// Only a socket that is bound to the device reaches the pod.
int outside_socket(int type, int protocol) {
  if (setns(OUTSIDE_NETWORK_FD, CLONE_NEWNET) < 0) return -1;
  int fd = socket(AF_INET, type, protocol);
  if (setns(POD_NETWORK_FD, CLONE_NEWNET) < 0) abort();
  if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "pod", sizeof "pod") == 0) return fd;
  close(fd);
  return -1;
}

endpoint endpoint_of(in_addr_t address, uint16_t port) {
  return (endpoint){.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {address}}};
}

bool parse_endpoint(const char *address, uint16_t port, endpoint *result) {
  *result = endpoint_of(0, port);
  if (inet_pton(AF_INET, address, &result->v4.sin_addr) == 1) return true;
  *result = (endpoint){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
  return inet_pton(AF_INET6, address, &result->v6.sin6_addr) == 1;
}

// A pod would drop a packet that comes in from a loopback address.
in_addr_t source_for(const endpoint *client) {
  return ntohl(client->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET ? gateway_address : client->v4.sin_addr.s_addr;
}

uint16_t checksum(uint32_t sum, const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at++) sum += ((const uint8_t *)bytes)[at] << (at % 2 ? 0 : 8);
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  return htons(~sum);
}

bool in_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  errno = pthread_create(&thread, &attributes, work, argument);
  return errno == 0;
}

// Takes the first line of the file "routes" that matches: FIRST_ADDRESS LAST_ADDRESS PROTOCOL FIRST_PORT LAST_PORT ACTION,
// where protocol 0 is any. The action is "router", which does not match while that is away, "direct", "refuse", or an
// address to dial in place of this one. False is a refusal. A target without a family means that the router has the packet.
bool find_route(const struct iphdr *packet, uint16_t port, bool (*tell_router)(const struct iphdr *), endpoint *target) {
  FILE *routes = fopen("routes", "re");
  char action[64];
  bool is_found = false;
  unsigned address = ntohl(packet->daddr), first, last, protocol, first_port, last_port;
  while (routes && fscanf(routes, "%u %u %u %u %u %63s", &first, &last, &protocol, &first_port, &last_port, action) == 6) {
    if (address < first || address > last || (protocol && protocol != packet->protocol) || port < first_port || port > last_port) continue;
    *target = endpoint_of(packet->daddr, port);
    if (strcmp(action, "router") == 0) {
      if (!(is_found = tell_router(packet))) continue;
      target->any.sa_family = AF_UNSPEC;
    } else {
      is_found = strcmp(action, "direct") == 0 || parse_endpoint(action, port, target);
    }
    break;
  }
  if (routes) fclose(routes);
  return is_found;
}
