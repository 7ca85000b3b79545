import { SetupError } from "@podferry/core";
import type { Daemon } from "./daemon.ts";

/** Podman answers Docker's API, but lacks the `local` log driver, and restarts in other ways. */
export async function refusalOfPodman(daemon: Daemon): Promise<SetupError | undefined> {
  const version = await daemon.ask((docker) => docker.version(), 10_000).catch(() => undefined);
  const podman = version?.Components?.find(({ Name }) => Name.startsWith("Podman"));
  if (!podman) return undefined;
  return new SetupError(
    `${daemon.address} is Podman ${podman.Version}, which the Docker backend does not support`,
    "set backend.host to a Docker daemon, or use the local backend, which needs no daemon",
  );
}
