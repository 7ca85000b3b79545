import { posix } from "node:path";
import { type Pod, SetupError } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { containersOf } from "@podferry/core/spec";
import { onTransfer } from "@podferry/system/transfers";
import { remoteSession } from "@podferry/transport/sessions";
import { type Config, loadConfig, openConfig } from "../config/load.ts";
import { download, type Remote, upload } from "../copy/transfer.ts";
import { CommandError } from "../exit.ts";
import { describeTransfer } from "../print/activity.ts";
import { showStatus } from "../print/terminal.ts";
import { Claims, type Exec, isClaimKind } from "../runs/claims.ts";
import { containerIn, runningAmong } from "../runs/container.ts";
import { type FindOptions, Runs } from "../runs/find.ts";

export interface CopyOptions extends FindOptions {
  readonly container?: string;
}

interface Request {
  readonly name: string;
  readonly path: string;
  readonly isUpload: boolean;
  copy(remote: Omit<Remote, "label">): Promise<void>;
}

const REMOTE = /^((?:[a-z]+\/)?[a-z0-9][a-z0-9.-]*):(.*)$/s;

/** The claim that a container's path lies in, and the path within that. */
function claimAt(
  pod: Pod,
  name: string,
  path: string,
): { readonly claim: string; readonly inside: string } | undefined {
  const mounts = containersOf(pod).find(({ container }) => container.name === name)?.container.volumeMounts ?? [];
  const [mount] = mounts
    .filter(({ mountPath }) => isWithin(mountPath, path))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  const claim = pod.spec.volumes?.find((volume) => volume.name === mount?.name)?.persistentVolumeClaim?.claimName;
  if (!mount || claim === undefined || mount.subPathExpr) return undefined;
  return {
    claim,
    inside: posix.join(mount.subPath ?? "", posix.relative(mount.mountPath, path), path.endsWith("/") ? "/" : ""),
  };
}

function copyWithClaim(config: Config, namespace: string, { name, path, isUpload, copy }: Request): Promise<void> {
  if (path.split("/").includes("..")) throw new SetupError(`${path} has a ..`, "give a path inside the claim");
  return Claims.with(config, namespace, async (claims) => {
    if (isUpload) await claims.make([name]);
    await copy({ exec: claims.host.exec, path: posix.join(claims.pathOf(name), path) });
  });
}

function copyWithPod(request: Request, options: CopyOptions): Promise<void> {
  return Runs.with(options, async (runs) => {
    const all = await runs.find(request.name);
    const running = runningAmong(all);
    const { run } = all[0];
    const { pod } = run.state.workloadOf(running ?? all[0]);
    const container = containerIn(pod, options.container);
    // Straight from its directory, which needs no tar in the image, and outlasts the pod.
    const { claim, inside = "" } =
      (request.path.startsWith("/") && claimAt(pod, container, posix.normalize(request.path))) || {};
    const config = claim === undefined ? undefined : await openConfig(run.state.definition.config);
    if (claim !== undefined && config && (config.backend.openClaimHost || !running))
      return copyWithClaim(config, pod.metadata.namespace, { ...request, name: claim, path: inside });
    if (!running)
      throw new CommandError(
        `${request.name} is not running, and ${request.path} is not in a claim`,
        "a container's own files and emptyDirs last only while it runs; write results to a PersistentVolumeClaim",
      );
    const exec: Exec = async (script, args) => {
      const command = ["sh", "-c", script, "sh", ...args];
      const address = { uid: running.uid, container, command, options: { stdin: true, tty: false } };
      return remoteSession(await (await run.link()).stream("exec", address));
    };
    await request.copy({ exec, path: request.path.startsWith("/") ? request.path : `./${request.path}` });
  });
}

export async function cp(source: string, destination: string, options: CopyOptions): Promise<void> {
  const [from, to] = [source, destination].map((text) => REMOTE.exec(text));
  const [label, name = "", path = ""] = from ?? to ?? [];
  if (label === undefined || (from && to))
    throw new SetupError(
      "exactly one side must be NAME:PATH or pvc/NAME:PATH",
      "begin a local path that has a colon with ./",
    );
  const copy: Request["copy"] = (remote) =>
    from ? download({ ...remote, label }, destination) : upload(source, { ...remote, label });
  const request = { name, path, isUpload: !from, copy };
  const [kind, claim] = name.split("/");
  const stopShowing = onTransfer((transfer) => showStatus(transfer.hasEnded ? "" : describeTransfer(transfer)));
  try {
    if (claim === undefined || !isClaimKind(kind)) await copyWithPod(request, options);
    else
      await copyWithClaim(await loadConfig(options.config), options.namespace ?? "default", {
        ...request,
        name: claim,
      });
  } finally {
    stopShowing();
  }
}
