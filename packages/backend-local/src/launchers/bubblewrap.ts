import { spawnSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { type InstanceSpec, SetupError } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { parentOf } from "../job-holder.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { DEFAULT_PATH, findCommand, requireTool } from "../processes/find-command.ts";
import { networkOf } from "../sandbox/network-record.ts";
import { openToAll, standardMounts } from "../sandbox/standard-mounts.ts";
import { isRoot, type User } from "../user.ts";
import { deviceOptions, mountOptions } from "./bubblewrap-root.ts";
import { commandOf, environmentOf, gpusOf, requireCommand, searchPathOf } from "./container-process.ts";
import { wrapInEnv } from "./env-wrapper.ts";
import { HostView } from "./host-view.ts";
import type { Launcher } from "./launcher.ts";
import { DROP_CAPABILITIES, enterNamespaces, enterParent } from "./namespaces.ts";
import { signalShield } from "./signal-shield.ts";

const ISOLATION = ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL"];
const TO_SWITCH_USER = ["CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"].flatMap((name) => ["--cap-add", name]);

/** The new user must be able to open /dev/stdout and its like. */
const SHARE_PIPES = [
  "/bin/sh",
  "-c",
  'for n in 0 1 2; do [ ! -p /proc/$$/fd/$n ] || chmod a+rw /proc/$$/fd/$n; done; exec "$@"',
  "sh",
];

function userOf({ security: { runAsUser, runAsGroup, groups } }: InstanceSpec): User | undefined {
  if (runAsUser === undefined && runAsGroup === undefined && groups.length === 0) return undefined;
  const gid = runAsGroup ?? (runAsUser === undefined ? (process.getgid?.() ?? 0) : 0);
  return { uid: runAsUser ?? process.getuid?.() ?? 0, gid, groups: [gid, ...groups] };
}

/** Root really becomes the user. Anyone else only appears to, through a user namespace. */
function userOptions(user: User | undefined): string[] {
  if (!user) return [];
  return isRoot() ? TO_SWITCH_USER : ["--unshare-user", "--uid", String(user.uid), "--gid", String(user.gid)];
}

function dropPrivileges(user: User | undefined): string[] {
  const setpriv = requireTool("setpriv", "util-linux");
  if (!isRoot()) return [setpriv, ...(user?.uid === 0 ? DROP_CAPABILITIES : ["--no-new-privs"])];
  if (!user) return [setpriv, ...DROP_CAPABILITIES, "--clear-groups"];
  const ids = [`--reuid=${user.uid}`, `--regid=${user.gid}`, `--groups=${user.groups.join(",")}`];
  return [...SHARE_PIPES, setpriv, ...DROP_CAPABILITIES, "--pdeathsig=keep", ...ids];
}

function requireWorking(bwrap: string): void {
  const trial = spawnSync(bwrap, [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "true"], {
    encoding: "utf8",
    env: { PATH: DEFAULT_PATH },
  });
  if (trial.status === 0) return;
  throw new SetupError(
    `bubblewrap does not work here: ${trial.error?.message ?? trial.stderr.trim()}`,
    "allow unprivileged user namespaces (sysctl user.max_user_namespaces, or an AppArmor profile for bwrap)",
  );
}

/** With `hasNamespaces` it is known that they work, which saves a trial. */
export function bubblewrapLauncher(options: LocalRuntimeOptions, hasNamespaces = false): Launcher {
  const bwrap = requireTool("bwrap", "bubblewrap");
  const envTool = requireTool("env", "coreutils");
  if (!hasNamespaces) requireWorking(bwrap);
  const { memory } = options;
  const view = new HostView(options.hostDirectories ?? [], options.stateDir);
  let help: Buffer | undefined;
  const offers = (option: string): boolean => {
    help ??= spawnSync(bwrap, ["--help"]).stdout;
    return help.includes(option);
  };
  const canOverlay = (): boolean => offers("--tmp-overlay");

  return {
    name: "bubblewrap",
    pinGap: () => (offers("--bind-fd") ? undefined : "this bubblewrap has no --bind-fd; install 0.10 or later"),
    async prepare(spec, dir) {
      const { container, sandbox, security } = spec;
      const user = userOf(spec);
      const switches = isRoot() && user !== undefined;
      const command = commandOf(spec);
      const cwd = view.resolve(resolve("/", container.workingDir ?? ""));
      const gpus = gpusOf(spec, options);
      const env = environmentOf(spec, Object.entries({ HOME: switches && user.uid ? "/" : "/root", ...gpus }));
      const execContext = { env, cwd, user, program: command[0] };
      const shield = options.inJob || container.tty ? signalShield() : [];
      const wrapped = wrapInEnv(execContext, command, {
        envTool,
        changesDirectory: true,
        restoresSignals: shield.length > 0,
      });
      const tmp = security.readOnlyRootFilesystem
        ? []
        : ["/tmp", "/var/tmp"].map((path) => openToAll(join(dir, "tmp"), path));
      const mounts = standardMounts(spec, tmp).map((mount) => ({ ...mount, target: view.resolve(mount.target) }));
      const found = findCommand(command[0] ?? "", { searchPath: searchPathOf(execContext), cwd });
      const argv = [
        ...shield,
        ...enterParent(parentOf(sandbox.dir, mounts, memory)),
        ...[bwrap, ...ISOLATION, ...userOptions(user), "--unshare-uts", "--hostname", sandbox.hostname],
        ...(sandbox.pod.spec.hostIPC ? [] : ["--unshare-ipc"]),
        // A container's `kill 0` must not reach the shim. On a terminal it is in another session already.
        ...(container.tty ? [] : ["--new-session"]),
        ...["/etc", "/etc/ssl", "/etc/pki", "/etc/pki/tls", "/root", "/run", "/tmp", "/var"].flatMap((path) => [
          "--dir",
          path,
        ]),
        ...["--symlink", "../run", "/var/run", ...view.options, ...view.makeRoom(mounts, cwd, canOverlay)],
        ...[...view.masks, "--proc", "/proc"],
        ...deviceOptions({ trusted: options.trusted, gpus: gpus !== undefined }),
        ...mountOptions(mounts, cwd),
        ...(security.readOnlyRootFilesystem ? ["--remount-ro", "/"] : []),
        ...["--chdir", "/", "--", ...(switches ? dropPrivileges(user) : []), ...wrapped.argv],
      ];
      const certain = found !== undefined && view.shows(found) && !mounts.some(({ target }) => isWithin(target, found));
      return { argv, env: wrapped.env, execContext, certain, descriptors: mounts.flatMap(({ pin }) => pin?.fd ?? []) };
    },
    async enter({ pid, dir, execContext }, command, tty) {
      const shield = tty ? signalShield() : [];
      const { argv, env } = wrapInEnv(execContext, command, {
        envTool,
        changesDirectory: true,
        restoresSignals: shield.length > 0,
      });
      requireCommand(execContext, command, `/proc/${pid}/root`);
      const entering = [...enterParent(networkOf(dirname(dir))), ...enterNamespaces(pid)];
      return { argv: [...shield, ...entering, ...dropPrivileges(execContext.user), ...argv], env };
    },
  };
}
