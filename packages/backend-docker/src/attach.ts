import type { Session, SessionOptions } from "@podferry/core";
import type { Inspection, OwnContainers } from "./containers.ts";
import { inOrder } from "./resize.ts";
import { sessionStreams, UNTYPED_DETACH_KEYS } from "./session-streams.ts";

export async function attachTo(
  containers: OwnContainers,
  name: string,
  { Id, Config }: Inspection,
  options: SessionOptions,
): Promise<Session> {
  const { daemon } = containers;
  const stdin = options.stdin && Config.OpenStdin;
  const query = { stream: true, stdin, stdout: true, stderr: true, detachKeys: UNTYPED_DETACH_KEYS };
  const socket = await daemon.hijack(`/containers/${Id}/attach`, query);
  const hasExited = async (): Promise<boolean> => !(await containers.find(name))?.State.Running;
  const { ended: _, hangUp, ...streams } = sessionStreams(socket, { stdin, tty: Config.Tty }, hasExited);
  const closing = new AbortController();
  const exitCode = containers.ended(name, closing.signal).then((ended) => {
    if (!ended) throw new Error("the container was removed from Docker");
    return ended.State.ExitCode;
  });
  exitCode.catch(() => {});
  return {
    ...streams,
    exitCode,
    resize: inOrder(({ columns, rows }) =>
      daemon.ask((docker) => docker.getContainer(Id).resize({ w: columns, h: rows })),
    ),
    close() {
      closing.abort();
      hangUp();
    },
  };
}
