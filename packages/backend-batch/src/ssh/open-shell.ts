import type { BackendContext } from "@podferry/core";
import type { SshConfig } from "../config.ts";
import { ConnectedShell } from "./connected-shell.ts";
import type { Connect } from "./connection.ts";
import { connectLocally } from "./local-connection.ts";
import { connectWithOpenSsh } from "./openssh-connection.ts";
import type { SiteShell } from "./site-shell.ts";

const MAX_LOCAL_SHELLS = 64;

function connector(ssh: SshConfig, resolvePath: (path: string) => string): Connect {
  const { keepAliveSeconds, jump, host = "", port = 22, user = "" } = ssh;
  const command = ssh.command ?? (user ? undefined : ["ssh", host]);
  if (command) return () => connectWithOpenSsh({ command, keepAliveSeconds, cwd: resolvePath(".") });
  return async () => {
    const { connectWithSsh2 } = await import("./ssh2-connection.ts");
    return connectWithSsh2({ target: { ...ssh, host, port, user }, jump, keepAliveSeconds, resolvePath });
  };
}

/** Connects on first use. */
export function openShell(ssh: SshConfig | undefined, context: Pick<BackendContext, "resolvePath">): SiteShell {
  if (ssh === undefined) return new ConnectedShell(connectLocally, MAX_LOCAL_SHELLS);
  const connect = connector(ssh, (path) => context.resolvePath(path));
  return new ConnectedShell(connect, ssh.maxSessions);
}
