// The pod's datagrams are read and written as whole packets, so only their far ends need sockets.
#include "network.h"
#include <netinet/ip_icmp.h>
#include <netinet/udp.h>

enum { MAX_FLOWS = 512, MAX_HOST_PORTS = 64 };

struct datagram {
  struct iphdr ip;
  struct udphdr udp;
  uint8_t data[IP_MAXPACKET - sizeof(struct iphdr) - sizeof(struct udphdr)];
};

// Ports are in the network's order. `address` and `port` are the far end as the pod sees it.
struct flow {
  in_addr_t address;
  uint16_t port, pod_port;
  int socket;
  endpoint far;
  uint64_t last_use;
};

static struct flow flows[MAX_FLOWS];
static struct host_port *host_ports[MAX_HOST_PORTS];
// The socket of the pod's packets, then one for each flow that has its own, then the host ports.
static struct pollfd polled[1 + MAX_FLOWS + MAX_HOST_PORTS];
static struct pollfd *const flow_sockets = polled + 1, *const port_sockets = polled + 1 + MAX_FLOWS;
static size_t host_port_count;
static uint64_t uses;
static struct datagram packet;
static int to_pod;

static void inject(const struct iphdr *ip) {
  endpoint pod = endpoint_of(pod_address, 0);
  sendto(to_pod, ip, ntohs(ip->tot_len), 0, &pod.any, sizeof pod);
}

static struct iphdr header(in_addr_t from, in_addr_t to, int protocol, size_t size) {
  return (struct iphdr){.version = 4, .ihl = 5, .tot_len = htons(sizeof(struct iphdr) + size), .ttl = 64, .protocol = protocol, .saddr = from, .daddr = to};
}

// Without it, a resolver waits out its time limit for a server that is not there.
static void refuse(const struct flow *flow) {
  struct {
    struct iphdr ip;
    struct icmphdr icmp;
    struct iphdr refused_ip;
    struct udphdr refused_udp;
  } reply = {
      header(flow->address, pod_address, IPPROTO_ICMP, sizeof reply - sizeof reply.ip),
      {.type = ICMP_DEST_UNREACH, .code = ICMP_PORT_UNREACH},
      header(pod_address, flow->address, IPPROTO_UDP, sizeof reply.refused_udp),
      {.source = flow->pod_port, .dest = flow->port},
  };
  reply.icmp.checksum = checksum(0, (char *)&reply + sizeof reply.ip, sizeof reply - sizeof reply.ip);
  inject(&reply.ip);
}

static void deliver(struct flow *flow, size_t size) {
  flow->last_use = ++uses;
  packet.ip = header(flow->address, pod_address, IPPROTO_UDP, sizeof packet.udp + size);
  packet.udp = (struct udphdr){.source = flow->port, .dest = flow->pod_port, .len = htons(sizeof packet.udp + size)};
  inject(&packet.ip);
}

static struct flow *find_flow(const struct flow *wanted) {
  for (struct flow *flow = flows; flow < flows + MAX_FLOWS; flow++)
    if (flow->last_use && flow->address == wanted->address && flow->port == wanted->port && flow->pod_port == wanted->pod_port) return flow;
  return NULL;
}

// In place of the one that has been idle longest.
static struct flow *add_flow(const struct flow *flow, bool owns_socket) {
  size_t oldest = 0;
  for (size_t i = 0; i < MAX_FLOWS; i++)
    if (flows[i].last_use < flows[oldest].last_use) oldest = i;
  close(flow_sockets[oldest].fd);
  flow_sockets[oldest] = (struct pollfd){owns_socket ? flow->socket : -1, POLLIN, 0};
  flows[oldest] = *flow;
  return flows + oldest;
}

// A writable socket has room for a whole packet, so a router that is busy costs datagrams and no time.
static bool tell_router(const struct iphdr *ip) {
  struct pollfd router = {ROUTER_PACKETS_FD, POLLOUT, 0};
  return poll(&router, 1, 0) == 0 || send(ROUTER_PACKETS_FD, ip, ntohs(ip->tot_len), MSG_NOSIGNAL) > 0;
}

static void from_pod(void) {
  ssize_t size = recv(polled->fd, &packet, sizeof packet, MSG_DONTWAIT);
  if (size < (ssize_t)offsetof(struct datagram, data) || packet.ip.ihl != 5 || size != ntohs(packet.ip.tot_len)) return;
  struct flow wanted = {.address = packet.ip.daddr, .port = packet.udp.dest, .pod_port = packet.udp.source}, *flow = find_flow(&wanted);
  if (!flow) {
    if (!find_route(&packet.ip, ntohs(wanted.port), tell_router, &wanted.far)) return refuse(&wanted);
    if (wanted.far.any.sa_family == AF_UNSPEC) return;
    wanted.socket = host_socket(wanted.far.any.sa_family, SOCK_DGRAM);
    if (connect(wanted.socket, &wanted.far.any, sizeof wanted.far) < 0) return close(wanted.socket), refuse(&wanted);
    flow = add_flow(&wanted, true);
  }
  flow->last_use = ++uses;
  sendto(flow->socket, packet.data, size - offsetof(struct datagram, data), MSG_DONTWAIT, &flow->far.any, sizeof flow->far);
}

static void from_far_end(struct flow *flow) {
  ssize_t size = recv(flow->socket, packet.data, sizeof packet.data, MSG_DONTWAIT);
  if (size >= 0) deliver(flow, size);
  else if (errno != EAGAIN) refuse(flow);
}

static void from_host_port(const struct host_port *port) {
  struct flow wanted = {.pod_port = htons(port->pod_port), .socket = port->socket};
  ssize_t size = recvfrom(port->socket, packet.data, sizeof packet.data, MSG_DONTWAIT, &wanted.far.any, &(socklen_t){sizeof wanted.far});
  if (size < 0) return;
  wanted.address = source_for(&wanted.far);
  wanted.port = wanted.far.v4.sin_port;
  deliver(find_flow(&wanted) ?: add_flow(&wanted, false), size);
}

void add_udp_host_port(struct host_port *port) {
  if (host_port_count == MAX_HOST_PORTS) fail("a pod may have at most %d UDP host ports", MAX_HOST_PORTS);
  port_sockets[host_port_count] = (struct pollfd){port->socket, POLLIN, 0};
  host_ports[host_port_count++] = port;
}

void *serve_udp(void *unused) {
  while (poll(polled, 1 + MAX_FLOWS + host_port_count, -1) >= 0 || errno == EINTR) {
    if (polled->revents) from_pod();
    for (size_t i = 0; i < MAX_FLOWS; i++)
      if (flow_sockets[i].revents) from_far_end(flows + i);
    for (size_t i = 0; i < host_port_count; i++)
      if (port_sockets[i].revents) from_host_port(host_ports[i]);
  }
  abort();
}

// The router's packets, one after another on a stream.
void *inject_packets(void *stream) {
  int fd = (intptr_t)stream;
  for (struct datagram own; recv(fd, &own.ip, sizeof own.ip, MSG_WAITALL) == sizeof own.ip; inject(&own.ip)) {
    ssize_t rest = ntohs(own.ip.tot_len) - (ssize_t)sizeof own.ip;
    if (rest <= 0 || recv(fd, (char *)&own + sizeof own.ip, rest, MSG_WAITALL) != rest) break;
  }
  close(fd);
  return NULL;
}

int open_udp(void) {
  for (size_t i = 0; i < MAX_FLOWS; i++) flow_sockets[i].fd = -1;
  *polled = (struct pollfd){outside_socket(SOCK_RAW, IPPROTO_UDP), POLLIN, 0};
  setsockopt(polled->fd, SOL_SOCKET, SO_RCVBUF, &(int){4 << 20}, sizeof(int));
  return polled->fd < 0 ? -1 : (to_pod = outside_socket(SOCK_RAW, IPPROTO_RAW));
}
