// A pod's eth0 leads to a second namespace, the outside, in which every address is local and nothing has a route back.
// A packet to a closed port there gets no answer, so the holder has time to reach the real destination first.
// ../../network/src/holder/plan.ts makes both namespaces.
#pragma once
#include "launcher.h"
#include <arpa/inet.h>
#include <netinet/ip.h>
#include <poll.h>
#include <pthread.h>

// The plan leaves the namespaces open here. The last two lead to the router, which is podferry's side.
enum { POD_NETWORK_FD = 20, OUTSIDE_NETWORK_FD = 21, ROUTER_FD = 22, ROUTER_PACKETS_FD = 23 };
enum { MAX_SYN_BYTES = 120, MAX_WORD = 256 };

typedef union {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} endpoint;

struct host_port {
  int socket;
  uint16_t pod_port;
};

extern in_addr_t pod_address, gateway_address;

// network-sockets.c
int host_socket(int family, int type);
int outside_socket(int type, int protocol);
int pod_socket(int type, int protocol);
endpoint endpoint_of(in_addr_t address, uint16_t port);
bool parse_endpoint(const char *address, uint16_t port, endpoint *result);
in_addr_t source_for(const endpoint *client);
uint16_t checksum(uint32_t sum, const void *bytes, size_t size);
bool in_thread(void *(*work)(void *), void *argument);
bool find_route(const struct iphdr *packet, uint16_t port, bool (*tell_router)(const struct iphdr *), endpoint *target);

// network-tcp.c
int open_tcp(void);
void take_syn(int raw);
void obey(const char *command, int far);
void *serve_host_port(void *port);
int open_streams(void);

// network-udp.c
int open_udp(void);
void add_udp_host_port(struct host_port *port);
void *serve_udp(void *unused);
void *inject_packets(void *stream);
