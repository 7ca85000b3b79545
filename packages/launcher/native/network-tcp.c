// A connection of the pod's is accepted only once its far end has answered, so a closed port is refused as it should be.
#include "network.h"
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <stdatomic.h>

enum { MAX_STREAMS = 4096, RELEASED_TTL = 255, HANDSHAKE_MS = 500, PEER_SECONDS = 5, KEEP_ALIVE_SECONDS = 60 };
enum { SPLICE_BYTES = 1 << 20, SPLICES_A_TURN = 16 };

struct stream {
  _Alignas(struct iphdr) uint8_t syn[MAX_SYN_BYTES];
  // For the router's commands, whose answers carry it. Otherwise 0.
  unsigned id;
  int far;
  endpoint from, to;
  char ticket[MAX_WORD], proof[MAX_WORD];
  void (*run)(struct stream *);
};

static int as_pod, to_pod;
static atomic_int streams;
// By the pod's port, so that a repeated SYN does not dial twice.
static atomic_bool is_dialling[1 << 16];

int open_streams(void) { return streams; }

static struct iphdr *ip_of(struct stream *stream) { return (struct iphdr *)stream->syn; }
static struct tcphdr *tcp_of(struct stream *stream) { return (struct tcphdr *)(stream->syn + ip_of(stream)->ihl * 4); }

static bool is_whole(struct stream *stream, size_t size) {
  return size >= sizeof(struct iphdr) && size >= ip_of(stream)->ihl * 4 + sizeof(struct tcphdr) && size == ntohs(ip_of(stream)->tot_len);
}

static void send_segment(int raw, struct stream *stream) {
  struct iphdr *ip = ip_of(stream);
  size_t size = ntohs(ip->tot_len) - ip->ihl * 4;
  uint32_t pseudo_header = (uint16_t)~ntohs(checksum(IPPROTO_TCP + size, &ip->saddr, 2 * sizeof ip->saddr));
  tcp_of(stream)->check = 0;
  tcp_of(stream)->check = checksum(pseudo_header, tcp_of(stream), size);
  endpoint to = endpoint_of(ip->daddr, 0);
  sendto(raw, ip, ntohs(ip->tot_len), 0, &to.any, sizeof to);
}

static void refuse(struct stream *stream) {
  struct stream reply;
  struct iphdr *ip = ip_of(stream);
  struct tcphdr *tcp = tcp_of(stream);
  *ip_of(&reply) = (struct iphdr){.version = 4, .ihl = 5, .tot_len = htons(40), .ttl = 64, .protocol = IPPROTO_TCP, .saddr = ip->daddr, .daddr = ip->saddr};
  *tcp_of(&reply) = (struct tcphdr){.source = tcp->dest, .dest = tcp->source, .ack_seq = htonl(ntohl(tcp->seq) + 1), .doff = 5, .rst = 1, .ack = 1};
  send_segment(to_pod, &reply);
}

static int set(int fd, int level, int name, int value) { return setsockopt(fd, level, name, &value, sizeof value); }

// The pod's own keep-alives end here.
static int tuned(int fd) {
  if (fd < 0) return fd;
  set(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  set(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
  set(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
  return fd;
}

static int give_up(int fd) {
  int cause = errno;
  setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  close(fd);
  errno = cause;
  return -1;
}

// Listens for this one connection, and sends its SYN again.
static int accept_syn(struct stream *stream) {
  struct sock_filter only_this[] = {
      BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ntohs(tcp_of(stream)->source), 0, 1),
      BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
      BPF_STMT(BPF_RET | BPF_K, 0),
  };
  endpoint wanted = endpoint_of(ip_of(stream)->daddr, ntohs(tcp_of(stream)->dest));
  int listener, fd = -1;
  for (;; usleep(200)) {
    if ((listener = outside_socket(SOCK_STREAM | SOCK_NONBLOCK, 0)) < 0) return -1;
    set(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    setsockopt(listener, SOL_SOCKET, SO_ATTACH_FILTER, &(struct sock_fprog){COUNT(only_this), only_this}, sizeof(struct sock_fprog));
    if (bind(listener, &wanted.any, sizeof wanted) == 0 && listen(listener, 1) == 0) break;
    give_up(listener);
    // Another connection to the same port is being accepted.
    if (errno != EADDRINUSE) return -1;
  }
  ip_of(stream)->ttl = RELEASED_TTL;
  send_segment(as_pod, stream);
  poll(&(struct pollfd){listener, POLLIN, 0}, 1, HANDSHAKE_MS);
  if ((fd = accept(listener, NULL, NULL)) < 0) return give_up(listener);
  close(listener);
  set(fd, SOL_SOCKET, SO_DETACH_FILTER, 0);
  return tuned(fd);
}

// One direction of a connection. `wait` is what it needs next: POLLIN or POLLOUT, or 0 at its end and -1 if it broke.
struct half {
  int from, to, wait, pipe[2];
  ssize_t held;
};

static int move_bytes(struct half *half) {
  for (int turn = 0; turn < SPLICES_A_TURN; turn++) {
    ssize_t size = half->held ?: splice(half->from, NULL, half->pipe[1], NULL, SPLICE_BYTES, SPLICE_F_NONBLOCK);
    if (size <= 0) return size == 0 ? shutdown(half->to, SHUT_WR) : errno == EAGAIN ? POLLIN : -1;
    ssize_t sent = splice(half->pipe[0], NULL, half->to, NULL, half->held = size, SPLICE_F_NONBLOCK);
    if (sent < 0) return errno == EAGAIN ? POLLOUT : -1;
    if ((half->held -= sent)) return POLLOUT;
  }
  return POLLIN;
}

static void close_pipe(struct half *half) {
  for (int i = 0; i < 2; i++) close(half->pipe[i]);
}

// It has a pipe only while that holds something, since all of an account's pipes share a quota.
static int advance(struct half *half) {
  if (!half->held && pipe(half->pipe) < 0) return -1;
  int wait = move_bytes(half);
  if (!half->held) close_pipe(half);
  return wait;
}

static void relay(int near, int far) {
  struct half halves[] = {{.from = near, .to = far, .wait = POLLIN}, {.from = far, .to = near, .wait = POLLIN}};
  for (int i = 0; i < 2; i++) fcntl(halves[i].from, F_SETFL, O_NONBLOCK);
  while (halves[0].wait >= 0 && halves[1].wait >= 0 && (halves[0].wait || halves[1].wait)) {
    struct pollfd polled[2];
    for (struct half *half = halves; half < halves + 2; half++)
      polled[half - halves] = (struct pollfd){!half->wait ? -1 : half->wait == POLLIN ? half->from : half->to, half->wait, 0};
    bool is_idle = poll(polled, 2, KEEP_ALIVE_SECONDS * 1000) == 0;
    for (int i = 0; i < 2; i++) {
      int error = 0;
      if (polled[i].revents) halves[i].wait = advance(halves + i);
      // Nothing reads from a side that has ended, so only this finds out that it is gone.
      if (is_idle && !halves[i].wait) getsockopt(halves[i].from, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
      if (error) halves[i].wait = -1;
    }
  }
  for (int i = 0; i < 2; i++) {
    if (halves[i].held) close_pipe(halves + i);
    halves[0].wait || halves[1].wait ? give_up(halves[i].from) : close(halves[i].from);
  }
}

// In the form of Node's child processes, which is the only one in which Node takes a socket.
static void answer(const struct stream *stream, int error, int fd) {
  char line[128];
  const char *with_socket = "{\"cmd\":\"NODE_HANDLE\",\"type\":\"net.Socket\",\"msg\":{\"id\":%u,\"errno\":%d}}\n";
  snprintf(line, sizeof line, fd < 0 ? "{\"id\":%u,\"errno\":%d}\n" : with_socket, stream->id, error);
  if (!stream->id) return;
  if (fd < 0) send(ROUTER_FD, line, strlen(line), MSG_NOSIGNAL);
  // Node would not set the flag, and a read would then stop all of podferry.
  else fcntl(fd, F_SETFL, O_NONBLOCK) < 0 || send_with_descriptors(ROUTER_FD, line, &fd, 1) < 0 ? give_up(fd) : close(fd);
}

static void hand_to_router(struct stream *stream) {
  int near = accept_syn(stream);
  answer(stream, near < 0 ? errno : 0, near);
}

// Another pod's holder answers a ticket with its proof, and then "0" if its pod has accepted.
static int dial_host(struct stream *stream) {
  char reply[MAX_WORD + 1] = {0};
  size_t size = strlen(stream->proof);
  int fd = tuned(host_socket(stream->to.any.sa_family, SOCK_STREAM));
  for (int i = 0; size && i < 2; i++)
    setsockopt(fd, SOL_SOCKET, i ? SO_SNDTIMEO : SO_RCVTIMEO, &(struct timeval){PEER_SECONDS, 0}, sizeof(struct timeval));
  if (connect(fd, &stream->to.any, sizeof stream->to) < 0) {
    if (size) errno = EHOSTUNREACH;
    return give_up(fd);
  }
  if (!size) return fd;
  if (dprintf(fd, "%s\n", stream->ticket) > 0) recv(fd, reply, size + 1, MSG_WAITALL);
  errno = strncmp(reply, stream->proof, size) == 0 ? ECONNREFUSED : EHOSTUNREACH;
  return errno == ECONNREFUSED && reply[size] == '0' ? fd : give_up(fd);
}

static void forward(struct stream *stream) {
  int far = dial_host(stream), error = errno, near = far < 0 ? -1 : accept_syn(stream);
  if (far < 0 && !stream->id && error != ETIMEDOUT) refuse(stream);
  is_dialling[tcp_of(stream)->source] = false;
  answer(stream, far < 0 ? error : 0, -1);
  if (near >= 0) relay(near, far);
  else if (far >= 0) give_up(far);
}

// Without a source, as the pod itself would.
static void dial_pod(struct stream *stream) {
  in_addr_t source = stream->from.v4.sin_addr.s_addr;
  bool is_own = source == 0 || source == pod_address;
  int near = tuned(is_own ? pod_socket(SOCK_STREAM, 0) : outside_socket(SOCK_STREAM, 0));
  // The pod may want to dial that source at the port that this socket gets.
  set(near, SOL_SOCKET, SO_REUSEADDR, 1);
  if ((!is_own && bind(near, &stream->from.any, sizeof stream->from) < 0) || connect(near, &stream->to.any, sizeof stream->to) < 0)
    near = give_up(near);
  answer(stream, near < 0 ? errno : 0, stream->far < 0 ? near : -1);
  if (stream->far < 0) return;
  if (*stream->proof) dprintf(stream->far, "%s%d", stream->proof, near < 0);
  if (near >= 0) relay(near, tuned(stream->far));
  else *stream->proof ? close(stream->far) : give_up(stream->far);
}

static void *run(void *argument) {
  struct stream *stream = argument;
  stream->run(stream);
  free(stream);
  streams--;
  return NULL;
}

static bool begin(const struct stream *stream) {
  struct stream *own = ++streams <= MAX_STREAMS ? malloc(sizeof *own) : NULL;
  if (own && in_thread(run, memcpy(own, stream, sizeof *own))) return true;
  free(own);
  streams--;
  answer(stream, ENOBUFS, -1);
  if (stream->far >= 0) give_up(stream->far);
  return false;
}

static bool tell_router(const struct iphdr *syn) {
  char line[2 * MAX_SYN_BYTES + 4], *at = line;
  *at++ = '"';
  for (size_t i = 0; i < ntohs(syn->tot_len); i++) at += sprintf(at, "%02x", ((const uint8_t *)syn)[i]);
  at += sprintf(at, "\"\n");
  return send(ROUTER_FD, line, at - line, MSG_NOSIGNAL | MSG_DONTWAIT) > 0 || errno == EAGAIN;
}

void take_syn(int raw) {
  struct stream stream = {.far = -1, .run = forward};
  ssize_t size = recv(raw, stream.syn, sizeof stream.syn, 0);
  if (size < 0 || !is_whole(&stream, size) || is_dialling[tcp_of(&stream)->source]) return;
  if (!find_route(ip_of(&stream), ntohs(tcp_of(&stream)->dest), tell_router, &stream.to)) return refuse(&stream);
  if (stream.to.any.sa_family == AF_UNSPEC) return;
  is_dialling[tcp_of(&stream)->source] = true;
  if (begin(&stream)) return;
  is_dialling[tcp_of(&stream)->source] = false;
  refuse(&stream);
}

// ID dial SOURCE ADDRESS PORT [PROOF] | ID forward SYN ADDRESS PORT PROOF TICKET | ID accept SYN | ID refuse SYN
void obey(const char *command, int far) {
  struct stream stream = {.far = far};
  char verb[16] = "", first[MAX_WORD] = "", address[MAX_WORD] = "";
  uint16_t port = 0;
  sscanf(command, "%u %15s %255s %255s %hu %255s %255s", &stream.id, verb, first, address, &port, stream.proof, stream.ticket);
  parse_endpoint(address, port, &stream.to);
  if (strcmp(verb, "dial") == 0) {
    parse_endpoint(first, 0, &stream.from);
    stream.run = dial_pod;
  } else {
    size_t size = hex_bytes(first, stream.syn, sizeof stream.syn);
    if (!is_whole(&stream, size)) return answer(&stream, EINVAL, -1);
    if (strcmp(verb, "refuse") == 0) return refuse(&stream);
    stream.run = strcmp(verb, "accept") == 0 ? hand_to_router : forward;
  }
  begin(&stream);
}

void *serve_host_port(void *argument) {
  const struct host_port *port = argument;
  for (endpoint client;;) {
    int far = accept(port->socket, &client.any, &(socklen_t){sizeof client});
    if (far < 0) usleep(10000);
    else begin(&(struct stream){.far = far, .from = endpoint_of(source_for(&client), 0), .to = endpoint_of(pod_address, port->pod_port), .run = dial_pod});
  }
  return NULL;
}

// Returns the socket on which the pod's SYNs arrive.
int open_tcp(void) {
  struct sock_filter new_syns[] = {
      BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct iphdr, ttl)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RELEASED_TTL, 5, 0),
      BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
      BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(struct tcphdr, th_flags)),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, TH_SYN | TH_ACK),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_SYN, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
      BPF_STMT(BPF_RET | BPF_K, 0),
  };
  int raw = outside_socket(SOCK_RAW, IPPROTO_TCP);
  if ((as_pod = pod_socket(SOCK_RAW, IPPROTO_RAW)) < 0 || (to_pod = outside_socket(SOCK_RAW, IPPROTO_RAW)) < 0) return -1;
  set(raw, SOL_SOCKET, SO_RCVBUF, 4 << 20);
  return setsockopt(raw, SOL_SOCKET, SO_ATTACH_FILTER, &(struct sock_fprog){COUNT(new_syns), new_syns}, sizeof(struct sock_fprog)) < 0 ? -1 : raw;
}
