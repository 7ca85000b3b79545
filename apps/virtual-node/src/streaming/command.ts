import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { type ContainerAddress, messageOf, type Provider, ProviderError, type Session } from "@podferry/core";
import type { Channel } from "./channel.ts";
import { COMMAND_PROTOCOLS, type CommandChannels, openCommandChannels } from "./command-channels.ts";
import { parseCommandQuery } from "./command-query.ts";
import { formatOutcome, type Outcome } from "./command-status.ts";
import { negotiate, type Upgrade } from "./handshake.ts";
import { sizeReader, type TerminalSize } from "./terminal-sizes.ts";

export interface CommandRoute extends ContainerAddress {
  readonly kind: "exec" | "attach";
}

/** Resolves once the channel has sent all of `output`, or has been closed. */
async function forward(output: Readable, channel: Channel | undefined): Promise<void> {
  if (!channel || channel.destroyed) return finished(output.resume(), { writable: false });
  channel.on("close", () => output.unpipe(channel).resume());
  output.pipe(channel);
  await finished(output, { writable: false });
  await finished(channel, { readable: false }).catch(() => {});
}

async function run(kind: CommandRoute["kind"], opening: Promise<Session>, channels: CommandChannels): Promise<Outcome> {
  let size: TerminalSize | undefined;
  let session: Session | undefined;
  const onSize = (next: TerminalSize): void => {
    size = next;
    session?.resize(next);
  };
  channels.resize?.on("data", sizeReader(onSize));
  try {
    session = await opening;
    if (size) session.resize(size);
    const { stdin } = session;
    // A process may close its input early. The rest must still be read, or it would block the connection.
    const discardInput = (): void => void channels.stdin?.unpipe(stdin).resume();
    channels.stdin?.pipe(stdin);
    stdin.on("error", discardInput).on("close", discardInput);
    const outputs = Promise.all([forward(session.stdout, channels.stdout), forward(session.stderr, channels.stderr)]);
    // As on a kubelet, an attach ends with its output, and tells nothing of the container's exit.
    const [exitCode] = await Promise.all([kind === "exec" ? session.exitCode : 0, outputs]).finally(discardInput);
    return { exitCode };
  } catch (error) {
    const doing = kind === "exec" ? "executing command in" : "attaching to";
    return { failure: `error ${doing} container: ${messageOf(error)}` };
  }
}

/** Serves an exec or an attach. It can outlast the connection by as long as the backend takes to hang up. */
export async function serveCommand(
  upgrade: Upgrade,
  parameters: URLSearchParams,
  provider: Provider,
  { kind, uid, container }: CommandRoute,
): Promise<void> {
  const query = parseCommandQuery(parameters, kind);
  const negotiated = negotiate(upgrade.request, COMMAND_PROTOCOLS);
  const options = { stdin: query.stdin, tty: query.tty };
  const open = async (): Promise<Session> => {
    const session = await (kind === "exec"
      ? provider.exec({ uid, container }, query.command, options)
      : provider.attach({ uid, container }, options));
    session.exitCode.catch(() => {});
    if (upgrade.socket.destroyed) session.close();
    else upgrade.socket.once("close", () => session.close());
    return session;
  };
  // Opening first lets a refusal be an HTTP error. A terminal opens last, so that its size is not late.
  const early = query.tty ? undefined : open();
  await early?.catch((error: unknown) => {
    if (error instanceof ProviderError) throw error;
  });
  const channels = await openCommandChannels(upgrade, negotiated, query);
  if (!channels) return;
  const status = formatOutcome(await run(kind, early ?? open(), channels), negotiated.protocol);
  if (status !== "") await new Promise((resolve) => channels.error?.write(status, resolve));
  channels.finish();
}
