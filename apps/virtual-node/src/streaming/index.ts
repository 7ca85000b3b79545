import { Socket } from "node:net";
import { type Logger, messageOf, type Provider, ProviderError } from "@podferry/core";
import { HttpError, statusOf } from "@podferry/provider-kit/http-error";
import { type CommandRoute, serveCommand } from "./command.ts";
import { refuse, type Upgrade } from "./handshake.ts";
import { servePortForward } from "./port-forward.ts";

type StreamRoute = CommandRoute | { readonly kind: "portForward"; readonly uid: string };

interface StreamUpgrade extends Upgrade {
  readonly provider: Provider;
  readonly log: Logger;
  readonly route: StreamRoute;
}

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
    // These are thrown only before upgrading.
    if (error instanceof HttpError || error instanceof ProviderError) refuse(socket, statusOf(error), error.message);
    else {
      log.warn({ ...route, error: messageOf(error) }, "dropped a streaming connection");
      socket.destroy();
    }
  }
}
