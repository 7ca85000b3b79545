import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP relay to a loopback port that a test can cut, silence or take down. */
export async function faultyLink(targetPort) {
  const sockets = new Set();
  const link = {
    port: 0,
    down: false,
    dials: 0,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    silence() {
      for (const socket of sockets) socket.unpipe();
    },
    close() {
      link.cut();
      server.close();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    link.dials++;
    if (link.down) return near.destroy();
    const far = connect({ port: targetPort, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.pipe(to);
      from.on("error", () => {}).on("close", () => sockets.delete(from) && to.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  link.port = server.address().port;
  return link;
}
