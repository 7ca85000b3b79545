import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { messageOf, type Pod, SetupError } from "@podferry/core";
import { joinHostPort } from "@podferry/system/host-port";
import { serveConnection } from "@podferry/transport/connection";
import { CommandError } from "../exit.ts";
import { note, print } from "../print/terminal.ts";
import { requireRunning } from "../runs/container.ts";
import { type FindOptions, hasEnded, nameOf, Runs } from "../runs/find.ts";

/** PORT, LOCAL:PORT, or :PORT for any free local one. The pod's may be a name. */
function parsePorts(text: string, { spec }: Pod): { readonly local: number; readonly port: number } {
  const [, given, remote = ""] = /^(?:(\d*):)?([\w-]+)$/.exec(text) ?? [];
  const named = spec.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === remote);
  const port = named?.containerPort ?? (/^\d+$/.test(remote) ? Number(remote) : 0);
  const local = Number(given ?? port);
  if (port > 0 && Math.max(port, local) <= 65_535) return { local, port };
  throw new SetupError(
    `"${text}" is not a port`,
    "write PORT or LOCAL:PORT, with numbers up to 65535 or the name of a container's port",
  );
}

export function portForward(
  word: string,
  ports: readonly string[],
  options: FindOptions & { readonly address: string },
): Promise<void> {
  return Runs.with(options, async (runs) => {
    const found = { ...requireRunning(await runs.find(word)), kind: "pod" as const };
    const { run, uid } = found;
    const servers: Server[] = [];
    try {
      for (const { local, port } of ports.map((text) => parsePorts(text, run.state.workloadOf(found).pod))) {
        const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, async (socket) => {
          try {
            serveConnection(
              socket.on("error", () => {}),
              await (await run.link()).stream("connect", { uid, port }),
            );
          } catch (error) {
            note(`cannot connect to port ${port}: ${messageOf(error)}`);
            socket.destroy();
          }
        });
        servers.push(server);
        await once(server.listen(local, options.address), "listening");
        const { address: host, port: bound } = server.address() as AddressInfo;
        print(`Forwarding from ${joinHostPort({ host, port: bound })} -> ${port}\n`);
      }
      await run.until(() => hasEnded(found));
      throw new CommandError(run.problem ?? `pod ${nameOf(found)} has ended`);
    } finally {
      for (const server of servers) server.close();
    }
  });
}
