import { Socket } from "node:net";
import { type Logger, messageOf, type Provider, ProviderError, type ProviderErrorKind } from "@podferry/core";
import { type CommandRoute, serveCommand } from "./command.ts";
import { refuse, type Upgrade, UpgradeRefusal } from "./handshake.ts";
import { servePortForward } from "./port-forward.ts";

type StreamRoute = CommandRoute | { readonly kind: "portForward"; readonly uid: string };

interface StreamUpgrade extends Upgrade {
  readonly provider: Provider;
  readonly log: Logger;
  readonly route: StreamRoute;
}

const STATUS_OF: Readonly<Record<ProviderErrorKind, number>> = {
  "not-found": 404,
  "bad-request": 400,
  unsupported: 501,
  unavailable: 503,
};

/** Takes over the socket of an authorised upgrade request; destroying it ends the stream. Never rejects. */
export async function handleStreamUpgrade({ provider, log, route, ...upgrade }: StreamUpgrade): Promise<void> {
  const { socket, request } = upgrade;
  socket.on("error", () => {});
  if (socket.destroyed) return;
  if (socket instanceof Socket) socket.setTimeout(0).setNoDelay();
  try {
    const parameters = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
    await (route.kind === "portForward"
      ? servePortForward(upgrade, parameters, (port) => provider.connect(route.uid, port))
      : serveCommand(upgrade, parameters, provider, route));
  } catch (error) {
    if (error instanceof UpgradeRefusal) refuse(socket, error.status, error.message);
    else if (error instanceof ProviderError) refuse(socket, STATUS_OF[error.kind], error.message);
    else {
      log.warn({ ...route, error: messageOf(error) }, "dropped a streaming connection");
      socket.destroy();
    }
  }
}
