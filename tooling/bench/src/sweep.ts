// A sweep of 1,000 from a laptop, beside what a user would type over SSH. Each side makes its own connection.
// With the argument `whole`, the sweep then runs to its end.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { labLogin, startLab } from "@podferry/lab";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { compare, elapsedMs, judge } from "./measure.ts";

const PODS = Number(process.env.BENCH_PODS ?? 1000);
const LATER = "--begin=now+1hour";
const [lab, images] = await Promise.all([startLab("slurm"), startLab("images")]);
const login = labLogin(lab);
const dir = mkdtempSync(join(tmpdir(), "podferry-bench-"));
// Reading extra certificates would slow every Node process.
const options = { cwd: dir, env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined }, maxBuffer: 2 ** 28 };
const output = async (program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, options)).stdout;
const route = ["-F", "none", "-o", `UserKnownHostsFile=${login.knownHostsFile}`, "-i", `${login.privateKeyFile}`];
const ssh = (script: string): Promise<string> =>
  output("ssh", ...route, "-p", `${login.port}`, `${login.user}@${login.host}`, script);
const podferry = (...args: string[]): Promise<string> => output(PODFERRY_MAIN, ...args, "--config", "config.json");

function prepare(directives: readonly string[]): void {
  const backend = { type: "slurm", ssh: login, workDir: `${lab("LAB_SSH_WORKDIR")}/bench-sweep`, job: { directives } };
  const containers = [{ name: "app", image: `${images("LAB_REGISTRY")}/busybox:1.36`, command: ["echo", "done"] }];
  const template = { spec: { restartPolicy: "Never", containers } };
  const spec = { completionMode: "Indexed", completions: PODS, parallelism: 8, template };
  writeFileSync(join(dir, "config.json"), JSON.stringify({ stateDir: "state", backend }));
  writeFileSync(
    join(dir, "job.json"),
    JSON.stringify({ apiVersion: "batch/v1", kind: "Job", metadata: { name: "s" }, spec }),
  );
}

const detach = (): Promise<string> => podferry("run", "job.json", "--detach");
const sbatch = (): Promise<string> => ssh(`sbatch --array=0-${PODS - 1}%8 ${LATER} -J bare -o /dev/null --wrap true`);

async function queued(): Promise<void> {
  prepare([LATER]);
  await compare({
    work: `A sweep of ${PODS}, until it is submitted`,
    ours: { name: "podferry run --detach", run: () => elapsedMs(detach).finally(() => podferry("delete", "s")) },
    beside: { name: "ssh sbatch --array", run: () => elapsedMs(sbatch).finally(() => ssh("scancel -n bare")) },
    target: 3,
    rounds: 5,
  });
  await detach();
  await compare({
    work: "Looking at it",
    ours: { name: "podferry get", run: () => elapsedMs(() => podferry("get", "s")) },
    beside: { name: "ssh squeue", run: () => elapsedMs(() => ssh("squeue")) },
    target: 3,
    rounds: 15,
  });
}

async function whole(): Promise<void> {
  prepare([]);
  const ms = await elapsedMs(() => detach().then(() => podferry("wait", "s")));
  const lines = (await podferry("logs", "s")).match(/ done$/gm)?.length;
  console.log(`A sweep of ${PODS} took ${Math.round(ms / 1000)} s, and left ${lines} logs`);
  judge("submits", (await podferry("describe", "s")).match(/Submitted job/g)?.length ?? Number.NaN, 4);
}

try {
  await (process.argv.includes("whole") ? whole() : queued());
} finally {
  await podferry("delete", "--all");
  rmSync(dir, { recursive: true });
}
