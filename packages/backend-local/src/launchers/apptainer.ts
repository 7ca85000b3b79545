import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { readIfPresent } from "../files.ts";
import { readImageConfig } from "../images/image-config.ts";
import { apptainerImages } from "../images/image-store.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { candidatesFor, DEFAULT_PATH, describeMissing, requireTool } from "../processes/find-command.ts";
import { standardMounts } from "../sandbox/standard-mounts.ts";
import { bindsOf, imageOptions, writableRootOptions } from "./apptainer-root.ts";
import { carry } from "./carrier.ts";
import { commandOf, environmentOf, gpuVendors, searchPathOf } from "./container-process.ts";
import { hostToolkit } from "./host-toolkit.ts";
import { CannotStart, isRoot, type Launcher, type Surroundings } from "./launcher.ts";
import { DROP_CAPABILITIES, enterNamespaces } from "./namespaces.ts";
import { signalShield } from "./signal-shield.ts";

const ISOLATION = ["--no-privs", "--contain", "--pid", "--no-init", "--cleanenv", "--no-eval"];
const NO_HOST_FILES = ["--no-home", "--no-mount", "home,cwd,tmp,hostfs,bind-paths"];
const GPU_FLAGS: Readonly<Record<string, string>> = { "nvidia.com": "--nv", "amd.com": "--rocm" };

const APPTAINERS_OWN = ["BIND", "CONTAINER", "NAME", "ENVIRONMENT", "NO_EVAL", "COMMAND", "APPNAME"]
  .flatMap((name) => [`APPTAINER_${name}`, `SINGULARITY_${name}`])
  .concat("PS1", "PROMPT_COMMAND", "PWD", "OLDPWD");

const TOOLS = { sh: "dash or bash", env: "coreutils", ln: "coreutils", mkdir: "coreutils" };

/** A pod's own library path would hide the place where Apptainer puts the GPU driver. */
function withDriverLibraries(env: Surroundings["env"]): Surroundings["env"] {
  return env.map(([name, value]) => [name, name === "LD_LIBRARY_PATH" ? `${value}:/.singularity.d/libs` : value]);
}

function startingEnvironment(pid: number): [string, string][] {
  return readFileSync(`/proc/${pid}/environ`, "utf8")
    .split("\0")
    .flatMap((entry) => {
      const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
      return name === undefined ? [] : [[name, value]];
    });
}

/** A root on FUSE cannot be read from outside its user namespace. */
async function requireCommandInside(
  [enter = "", ...shell]: readonly string[],
  surroundings: Surroundings,
  name: string,
): Promise<void> {
  const candidates = candidatesFor(name, { searchPath: searchPathOf(surroundings), cwd: surroundings.cwd });
  const script = 'for path; do [ ! -f "$path" ] || [ ! -x "$path" ] || echo found; done';
  const { stdout } = await promisify(execFile)(enter, [...shell, "-c", script, "sh", ...candidates], { env: {} });
  if (stdout === "") throw new CannotStart(describeMissing(name));
}

export function apptainerLauncher(options: LocalRuntimeOptions): Launcher {
  const apptainer = requireTool(
    options.apptainer?.command ?? "apptainer",
    "Apptainer, or set backend.apptainer.command",
  );
  const images = options.apptainer?.images ?? apptainerImages(apptainer, options);
  const { mounts: toolMounts, loader, pathOf } = hostToolkit(isRoot() ? { ...TOOLS, setpriv: "util-linux" } : TOOLS);
  const tool = (name: string): string => [...loader, pathOf(name)].join(" ");
  // Exec and probes find their way in through a user namespace, so even a setuid Apptainer gets one if it can.
  const userns = readIfPresent("/proc/sys/user/max_user_namespaces")?.trim() === "0" ? [] : ["--userns"];
  const envTool = pathOf("env");
  // Arguments: the working directory, pairs for links, `--`, the command.
  const prelude = `[ -d "$0" ] || ${tool("mkdir")} -p "$0" 2>/dev/null
    while [ "$1" != -- ]; do ${tool("ln")} -s "$1" "$2"; shift 2; done; shift; exec "$@"`;

  return {
    name: "apptainer",
    images,
    async prepare(spec, dir) {
      const { container, sandbox, security } = spec;
      const path = await images.locate(spec.image.name);
      const image = await readImageConfig(path);
      const cwd = resolve("/", container.workingDir || image.workingDir || "");
      // Apptainer sets the image's variables, except HOME and those whose names a shell cannot hold.
      const variables = environmentOf(spec, { HOME: "/root", ...image.env }, options.gpus);
      const gpuFlags = options.gpus ? gpuVendors(spec).flatMap((vendor) => GPU_FLAGS[vendor] ?? []) : [];
      const command = commandOf(spec, image);
      const surroundings = {
        program: command[0],
        env: gpuFlags.length > 0 ? withDriverLibraries(variables) : variables,
        cwd,
      };
      const carrier = carry(surroundings, command, {
        envTool,
        keepExcept: APPTAINERS_OWN,
        changesDirectory: true,
      });
      const binds = bindsOf([...toolMounts, ...standardMounts(spec, dir)]);
      const argv = [
        ...[
          apptainer,
          "--silent",
          "exec",
          ...userns,
          ...ISOLATION,
          ...NO_HOST_FILES,
          "--hostname",
          sandbox.hostname,
          "--pwd",
          "/",
        ],
        ...(sandbox.pod.spec.hostIPC ? [] : ["--ipc"]),
        ...(security.readOnlyRootFilesystem ? [] : writableRootOptions(dir)),
        ...gpuFlags,
        ...[...binds.options, ...(options.apptainer?.options ?? []), ...imageOptions(path)],
        ...[...loader, pathOf("sh"), "-c", prelude, cwd, ...binds.links, "--", ...loader, ...carrier.argv],
      ];
      const env = {
        ...Object.fromEntries(Object.entries(carrier.env).map(([name, value]) => [`APPTAINERENV_${name}`, value])),
        PATH: `${DEFAULT_PATH}:${process.env.PATH ?? ""}`,
        APPTAINER_CONFIGDIR: join(dir, "apptainer"),
        // Unpacking a SIF binds this path, unquoted.
        APPTAINER_TMPDIR: /[,:]/.test(dir) ? tmpdir() : dir,
        // Not APPTAINER_DISABLE_CACHE: with it, `--unsquash` deletes the image.
        APPTAINER_CACHEDIR: join(dir, "apptainer"),
        HOME: dir,
      };
      return { argv, env, surroundings, certain: false, stopSignal: image.stopSignal };
    },
    async enter(pid, ours, command, tty) {
      const shield = tty ? signalShield() : [];
      // Only the process knows what the image's scripts have set.
      const surroundings = { ...ours, env: [...new Map([...startingEnvironment(pid), ...ours.env])] };
      const { argv, env } = carry(surroundings, command, {
        envTool,
        changesDirectory: true,
        restoresSignals: shield.length > 0,
      });
      const inside = [
        ...enterNamespaces(pid),
        ...(isRoot() ? [...loader, pathOf("setpriv"), ...DROP_CAPABILITIES] : []),
        ...loader,
      ];
      await requireCommandInside([...inside, pathOf("sh")], surroundings, command[0] ?? "");
      return { argv: [...shield, ...inside, ...argv], env };
    },
  };
}
