import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { machine, type } from "node:os";
import { basename } from "node:path/posix";
import { launcherPathOf } from "@podferry/job-runner/protocol";
import type { BatchConfig } from "../config.ts";
import type { RunnerFiles } from "../runner-file.ts";
import { runChecked } from "../ssh/checked-run.ts";
import { quote } from "../ssh/quote.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import { upload } from "../ssh/upload.ts";
import { NODE_WORKS, REQUIRE_NODE } from "./node-check.ts";
import { NODE_UNUSABLE, type Provisioned } from "./provisioned.ts";
import { setupLines } from "./setup-script.ts";

type ProvisionConfig = Pick<BatchConfig, "workDir" | "setup" | "nodePath">;

/** Scratch file systems purge files that look unused, so ours are looked at and touched again. */
const RECHECK_MS = 60 * 60_000;

/** A Node that needs its own libraries, as conda's and Debian's do, would not run as a copy. The site may see the original. */
const OWN_NODE_IN_PLACE =
  "node_shared" in process.config.variables && process.config.variables.node_shared ? process.execPath : undefined;

const SURVEY = `mkdir -p "$1/bin" || exit
node=node
[ -n "$2" ] && ${NODE_WORKS} && echo setup-node
shift 2
for file; do [ -f "$file" ] && touch -c "$file" && echo "$file"; done
command -v newuidmap >/dev/null && grep -qs -e "^$(id -un):" -e "^$(id -u):" /etc/subuid && echo subordinate-ids
uname -sm`;

async function provision(
  shell: SiteShell,
  config: ProvisionConfig,
  { runner, launchers }: RunnerFiles,
): Promise<Provisioned> {
  const bin = `${config.workDir}/bin`;
  const hash = [runner, ...launchers.values()].reduce((sum, file) => sum.update(file), createHash("sha256"));
  const runnerPath = `${bin}/job-runner-${hash.digest("hex").slice(0, 20)}.cjs`;
  const programs = new Map(
    [...launchers].map(([architecture, file]) => [launcherPathOf(runnerPath, architecture), file]),
  );
  // Hashing all of Node would slow every start.
  const ourNode = `${bin}/node-${process.version}-${process.arch}-${(await stat(process.execPath)).size}`;
  const setup = setupLines(config.setup, NODE_UNUSABLE);
  const args = [config.workDir, setup && "yes", runnerPath, ourNode, ...programs.keys()];
  const survey = await runChecked(shell, `prepare ${config.workDir}`, setup + SURVEY, { args });
  const facts = survey.toString().trim().split("\n");
  const siteNode = config.nodePath ?? (facts.includes("setup-node") ? "node" : OWN_NODE_IN_PLACE);

  const [here, there] = [`${type()} ${machine()}`, facts.at(-1)];
  if (siteNode === undefined && here !== there) {
    throw new Error(
      `podferry's own Node is for ${here}, and the site is ${there}; set backend.nodePath to a Node there, or load one in backend.setup`,
    );
  }
  const needsNode = siteNode === undefined && !facts.includes(ourNode);
  await Promise.all([
    facts.includes(runnerPath) || upload(shell, runnerPath, runner),
    ...[...programs].map(([path, file]) => facts.includes(path) || upload(shell, path, file, { executable: true })),
    needsNode && upload(shell, ourNode, { file: process.execPath }, { executable: true }),
  ]);
  return {
    runnerPath,
    uploadedNodePath: siteNode === undefined ? ourNode : undefined,
    launcherPaths: [...programs.keys()],
    architecture: there?.split(" ")[1] ?? "",
    hasSubordinateIds: facts.includes("subordinate-ids"),
    preamble(dir) {
      const ours = dir ? `${dir}/${quote(basename(ourNode))}; [ -x "$node" ] || chmod u+x "$node"` : quote(ourNode);
      return `${setup}node=${siteNode === undefined ? ours : quote(siteNode)}\n${REQUIRE_NODE}`;
    },
  };
}

/** Puts on the submit host whatever is missing. With `afresh`, it looks even if it has just done so. */
export type Provision = (options?: { readonly afresh: boolean }) => Promise<Provisioned>;

/** Callers share one attempt. */
export function provisioner(shell: SiteShell, config: ProvisionConfig, runner: RunnerFiles): Provision {
  let last: { doneAtMs?: number; readonly result: Promise<Provisioned> } | undefined;
  return (options) => {
    if (last && (last.doneAtMs === undefined || (!options?.afresh && Date.now() - last.doneAtMs < RECHECK_MS)))
      return last.result;
    const attempt: typeof last = { result: provision(shell, config, runner) };
    last = attempt;
    attempt.result.then(
      () => {
        attempt.doneAtMs = Date.now();
      },
      () => {
        last = undefined;
      },
    );
    return attempt.result;
  };
}
