import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { SetupError } from "@podferry/core";
import { apptainerVariables, parseVariables, resolveUser, unpackImage } from "@podferry/images";
import { newUserNamespace, optional, runPlan, type Step } from "@podferry/launcher";
import { removeTree } from "@podferry/system/files";
import { type ContainerImage, imageOf, keyOf, unpackSif } from "../images/container-image.ts";
import { makeWritable } from "../images/directory-image.ts";
import { localImages } from "../images/image-source.ts";
import { makeRootsDir } from "../images/pod-scratch.ts";
import { canOpenFuse, findApptainer } from "../images/squashfs-tools.ts";
import { INNER_PLAN_FILE } from "../instance/records.ts";
import { parentOf } from "../job-holder.ts";
import { ContainerLimits, FIRST_TO_GO, joinCgroups } from "../limits/container-limits.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { DEFAULT_PATH } from "../processes/find-command.ts";
import { isLocalDisk } from "../processes/mount-table.ts";
import { FileOwner } from "../rootless/file-owner.ts";
import { requireLauncher } from "../rootless/namespaces.ts";
import { hostMounts, standardMounts } from "../sandbox/standard-mounts.ts";
import { isRoot } from "../user.ts";
import { bindsOf, INSIDE, scratchMounts, stagePins } from "./apptainer-root.ts";
import { commandOf, environmentOf, extendPaths, gpusOf } from "./container-process.ts";
import type { ExecContext, Launcher } from "./launcher.ts";
import { encode, joinContainer, launchCommand, setVariables, writePlan } from "./planned.ts";

const EXEC_SOCKET = "exec";
const ISOLATION = ["--no-privs", "--contain", "--pid", "--no-init", "--cleanenv", "--no-home"];

const APPTAINERS_OWN = ["BIND", "CONTAINER", "NAME", "ENVIRONMENT", "NO_EVAL", "COMMAND", "APPNAME"]
  .flatMap((name) => [`APPTAINER_${name}`, `SINGULARITY_${name}`])
  .concat("PS1", "PROMPT_COMMAND", "PWD", "OLDPWD", "LANG", "LD_LIBRARY_PATH", "USER", "LOGNAME");

/** Apptainer's variables lie beneath ours: those of a SIF's scripts, and of `--env` among the options. */
function run(execContext: ExecContext, command: readonly string[]): Step[] {
  const dropped = APPTAINERS_OWN.filter((name) => !execContext.inherits?.includes(name));
  return [["chdir", execContext.cwd], setVariables(execContext), ["inherit", ...dropped], ["exec", ...command]];
}

/** A container that format 1 started has no exec server, and only its process knows the image's variables. */
function joinFormatOne(pid: number, execContext: ExecContext, command: readonly string[]): Step[] {
  const own = parseVariables(readFileSync(`/proc/${pid}/environ`, "utf8").split("\0"));
  const variables = setVariables({ ...execContext, env: [...new Map([...own, ...execContext.env])] });
  return [
    ...joinContainer(pid, [], []),
    ["capabilities", 0],
    ["no-new-privs"],
    ["chdir", execContext.cwd],
    variables,
    ["exec", ...command],
  ];
}

/** Apptainer or SingularityCE makes the container, setuid if need be. Inside, podferry's launcher starts the command. */
export async function apptainerLauncher(options: LocalRuntimeOptions): Promise<Launcher> {
  const { command: configured, options: extra = [] } = options.apptainer ?? {};
  const apptainer = findApptainer(configured);
  if (!apptainer)
    throw new SetupError(
      `${configured ?? "apptainer"} was not found`,
      "install Apptainer, or give its path in backend.apptainer",
    );
  const launcher = requireLauncher(options);
  const [hasNamespaces, help] = await Promise.all([
    runPlan(launcher, newUserNamespace(undefined)).then(Boolean, () => false),
    promisify(execFile)(apptainer, ["exec", "--help"]).then(
      ({ stdout }) => stdout,
      () => "",
    ),
  ]);
  // SingularityCE before 3.10 has neither.
  const isRecent = help.includes("--no-eval");
  const noHostFiles = [
    "--no-mount",
    `home,cwd,tmp,hostfs${isRecent ? ",bind-paths" : ""}`,
    ...(isRecent ? ["--no-eval"] : []),
  ];
  const { memory } = options;
  const owner = new FileOwner(launcher, undefined);
  const limits = new ContainerLimits(options);
  const images = options.images ?? localImages(options, { remove: removeTree, prepare: async () => {} });

  /** A setuid Apptainer has the kernel mount a SIF. Otherwise it takes FUSE, whose server a scheduler's SIGTERM ends. */
  async function rootOf(image: ContainerImage, podRoots: string): Promise<string> {
    if (!("layers" in image)) {
      const mounts = image.isDirectory || !hasNamespaces || (canOpenFuse() && !options.inJob);
      return mounts ? image.path : unpackSif(image, join(podRoots, keyOf(image)), configured);
    }
    const isKept = !options.images && isLocalDisk(image.dir) && image.layers.length > 0;
    return unpackImage(
      image,
      isKept ? join(image.dir, `${image.layers.at(-1)?.chain}.whole`) : join(podRoots, keyOf(image)),
      owner,
    );
  }

  return {
    name: "apptainer",
    images,
    hostSupport: { limitsCpu: limits.limitsCpu },
    pinGap: () =>
      hasNamespaces || isRoot() ? undefined : "without user namespaces Apptainer mounts only by path; ask for those",
    async prepare(spec, dir) {
      const { container, sandbox, security, ref } = spec;
      const podRoots = makeRootsDir(sandbox.dir, ref.podUid);
      const work = join(podRoots, basename(dir));
      await removeTree(work);
      mkdirSync(join(work, "overlay", "upper"), { recursive: true });
      const image = await imageOf(images, spec);
      const { config } = image;
      const root = await rootOf(image, podRoots);
      const gpus = gpusOf(spec, options);
      const gpuFlags = gpus ? [existsSync("/dev/kfd") && !existsSync("/dev/nvidiactl") ? "--rocm" : "--nv"] : [];

      const isPulled = "layers" in image;
      const { home } = isPulled ? resolveUser(config.user, image.accounts, security) : { home: "/root" };
      // A SIF's scripts set its variables, except those whose names a shell cannot hold.
      const own = config.env.filter(([name]) => isPulled || name === "HOME" || !/^[A-Za-z_]\w*$/.test(name));
      const inherits = isPulled ? [] : ["PATH", "LANG", "LD_LIBRARY_PATH"];
      const variables = environmentOf(spec, [["HOME", home]], own, Object.entries(gpus ?? {})).filter(
        ([name]) => !inherits.includes(name) || spec.env.has(name),
      );
      const hidesDriver = gpus && (isPulled || spec.env.has("LD_LIBRARY_PATH"));
      const env = extendPaths(variables, hidesDriver ? { LD_LIBRARY_PATH: "/.singularity.d/libs" } : {});
      const execContext = { env, inherits, cwd: resolve("/", container.workingDir || config.workingDir) };

      const isReadOnly = security.readOnlyRootFilesystem === true;
      // Only root may give a setuid Apptainer a directory for an overlay. Its tmpfs is small, so /tmp is on disk.
      const hasOverlay = !isReadOnly && hasNamespaces && isLocalDisk(podRoots);
      const onDisk = hasOverlay
        ? []
        : [...(isReadOnly ? [] : ["/tmp", "/var/tmp"]), ...config.volumes.map((path) => resolve("/", path))];
      const mounts = [...hostMounts(spec, options), ...standardMounts(spec)];
      const directory = statSync(root).isDirectory() ? root : undefined;
      if (directory && !isPulled) makeWritable(directory, join(work, "overlay", "upper"), [execContext.cwd]);
      const scratch = scratchMounts(directory, work, onDisk, mounts);
      const staged = stagePins(mounts, work);
      const binds = bindsOf([
        { source: launcher, target: `${INSIDE}/launcher`, readOnly: true },
        ...scratch,
        ...staged.mounts,
      ]);
      const { watchedBytes, cgroups } = limits.apply(spec, dir);
      const inner: Step[] = [
        ["chdir", "/"],
        ...binds.links,
        ...[execContext.cwd, ...config.volumes].map((path) => optional(["directory", path])),
        ...(watchedBytes > 0 ? [["show-processes"] as const] : []),
        ["serve"],
        ...run(execContext, commandOf(spec, config)),
      ];
      const argv = [
        ...[apptainer, "--silent", "exec", ...(hasNamespaces ? ["--userns"] : []), ...ISOLATION, ...noHostFiles],
        ...["--hostname", sandbox.hostname, "--pwd", "/", ...(sandbox.pod.spec.hostIPC ? [] : ["--ipc"])],
        // Relative, because Apptainer splits this path at commas and colons.
        ...(hasOverlay ? ["--overlay", "overlay"] : isReadOnly ? [] : ["--writable-tmpfs"]),
        ...[...gpuFlags, ...binds.options, ...extra, root, `${INSIDE}/launcher`],
      ];
      const outer: Step[] = [
        ["listen", EXEC_SOCKET],
        ...(parentOf(sandbox.dir, mounts, memory)?.enter ?? []),
        ...staged.steps,
        ["chdir", work],
        ["supervise", watchedBytes],
        FIRST_TO_GO,
        ...joinCgroups(cgroups),
        ["hand-over", writePlan(join(dir, INNER_PLAN_FILE), inner, memory), ...argv],
      ];
      const settings = {
        CONFIGDIR: join(work, "config"),
        CACHEDIR: join(work, "config"),
        TMPDIR: /[,:]/.test(work) ? tmpdir() : work,
      };
      return {
        argv: launchCommand(launcher, dir, outer, memory),
        env: { ...apptainerVariables(settings), PATH: `${DEFAULT_PATH}:${process.env.PATH ?? ""}`, HOME: work },
        execContext,
        certain: false,
        stopSignal: config.stopSignal,
      };
    },
    async enter({ pid, dir, execContext }, command) {
      if (!existsSync(join(dir, EXEC_SOCKET)))
        return { argv: [launcher], env: {}, plan: encode(joinFormatOne(pid, execContext, command)) };
      return { argv: [launcher, "--call", dir, EXEC_SOCKET], env: {}, plan: encode(run(execContext, command)) };
    },
  };
}
