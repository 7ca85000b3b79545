import { spawn, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { canRun } from "@podferry/lab";
import { findLauncher, ownArchitecture } from "@podferry/launcher";
import { eventually, scratchDir, shell } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { Link } from "@podferry/transport/link";
import { remoteSession } from "@podferry/transport/sessions";
import { expect, onTestFinished, test } from "vitest";
import { launcherPathOf } from "../src/protocol/job-directory.ts";

const RUNNER = fileURLToPath(new URL("../dist/job-runner.cjs", import.meta.url));
const SCRIPT = "trap 'exit 7' TERM; echo I am $WHO; until [ -e $DIR/go ]; do sleep 0.05; done";

test("one runner hosts two pods, each with its own status, log, sessions and end", async () => {
  const root = scratchDir();
  for (const name of ["job", ".bells", "scratch", "a/out", "b/out", "revoked/out"])
    mkdirSync(`${root}/${name}`, { recursive: true });
  const launch = { launcher: "plain", trusted: true, scratchDir: `${root}/scratch`, apptainerOptions: [] };
  function desire(uid, revision, more = {}) {
    const env = Object.entries({ WHO: uid, DIR: root }).map(([name, value]) => ({ name, value }));
    const pod = defaultedPod({ containers: [{ name: "app", image: "none", command: ["sh", "-c", SCRIPT], env }] });
    const input = { pod: { ...pod, metadata: { ...pod.metadata, uid } } };
    const desired = { version: 1, revision, input, settings: DEFAULT_SETTINGS, launch, images: {}, ...more };
    writeFileSync(`${root}/${uid}/desired.json`, JSON.stringify(desired));
    writeFileSync(`${root}/${uid}/revision`, String(revision));
  }
  const reportOf = (uid) => JSON.parse(readFileSync(`${root}/${uid}/out/report.json`, "utf8"));
  const reach = (uid, phase) => eventually(() => expect(reportOf(uid).status.phase).toBe(phase));
  const logOf = (uid) => readFileSync(`${root}/${uid}/out/log.app.0.0`, "latin1");
  for (const uid of ["a", "b", "revoked"]) desire(uid, 1);
  writeFileSync(`${root}/revoked/run.claim`, "revoked\n");

  const program = [process.execPath, RUNNER];
  const runner = new RunningCommand(["run", "shared", `${root}/job`, "a", "revoked", "b"], { program });
  onTestFinished(() => void runner.child.kill());
  for (const uid of ["a", "b"]) {
    await reach(uid, "Running");
    await eventually(() => expect(logOf(uid)).toContain(`I am ${uid}`));
  }

  const [file, ...args] = reportOf("a").relay;
  const relay = spawn(file, args);
  onTestFinished(() => void relay.kill());
  const link = new Link(relay.stdout, relay.stdin);
  const whoIs = async (uid) => {
    const request = { uid, container: "app", command: ["sh", "-c", "echo $WHO"], options: {} };
    const session = remoteSession(await link.stream("exec", request));
    return (await Promise.all([text(session.stdout), text(session.stderr)]))[0];
  };
  expect([await whoIs("a"), await whoIs("b")]).toEqual(["a\n", "b\n"]);
  await expect(whoIs("revoked")).rejects.toMatchObject({ kind: "not-found" });

  desire("a", 2, { deletion: { gracePeriodSeconds: 60 } });
  await reach("a", "Failed");
  expect(reportOf("a").status.containerStatuses[0].state.terminated.exitCode).toBe(7);
  expect(reportOf("b")).toMatchObject({ uid: "b", revision: 1, status: { phase: "Running" } });
  expect(await whoIs("b")).toBe("b\n");

  writeFileSync(`${root}/go`, "");
  await runner.ended;
  expect(reportOf("b").status.phase).toBe("Succeeded");
  expect(logOf("b")).not.toContain("I am a");
  expect(readdirSync(`${root}/revoked/out`)).toEqual([]);
  expect(["a", "b"].filter((uid) => existsSync(`${root}/${uid}/desired.json`))).toEqual([]);
  expect(readdirSync(`${root}/scratch`)).toEqual([]);
});

test.runIf(
  canRun("job runner: secrets", spawnSync("bwrap", ["--ro-bind", "/", "/", "true"]).status === 0 ? [] : ["bwrap"]),
)("a job whose every process is killed at once leaves no secret on its node", async () => {
  const [root, secret] = [scratchDir(), crypto.randomUUID()];
  for (const name of ["job", ".bells", "scratch", "a/out"]) mkdirSync(`${root}/${name}`, { recursive: true });
  const app = shell("app", "grep -qx $KEY /secret/key && grep -qx $KEY /one && echo read; sleep 1000", {
    env: [{ name: "KEY", valueFrom: { secretKeyRef: { name: "s", key: "key" } } }],
    volumeMounts: [
      { name: "v", mountPath: "/secret" },
      { name: "v", mountPath: "/one", subPath: "key" },
    ],
  });
  const pod = defaultedPod({ containers: [app], volumes: [{ name: "v", secret: { secretName: "s" } }] });
  const secrets = [{ metadata: { name: "s" }, data: { key: btoa(secret) } }];
  const input = { pod: { ...pod, metadata: { ...pod.metadata, uid: "a" } }, secrets };
  const launch = { launcher: "bubblewrap", trusted: false, scratchDir: `${root}/scratch`, apptainerOptions: [] };
  const desired = { version: 1, revision: 1, input, settings: DEFAULT_SETTINGS, launch, images: {} };
  writeFileSync(`${root}/a/desired.json`, JSON.stringify(desired));
  const program = `${root}/job-runner.cjs`;
  copyFileSync(RUNNER, program);
  copyFileSync(findLauncher(), launcherPathOf(program, ownArchitecture()));
  // The end of a PID namespace kills all that is in it, the shell that would clean up included.
  const job = [
    "--unshare-pid",
    "--die-with-parent",
    "--dev-bind",
    "/",
    "/",
    "--proc",
    "/proc",
    process.execPath,
    program,
  ];
  const runner = new RunningCommand(["run", "shared", `${root}/job`, "a"], { program: ["bwrap", ...job] });
  onTestFinished(() => void runner.child.kill("SIGKILL"));
  await eventually(() => expect(readFileSync(`${root}/a/out/log.app.0.0`, "latin1")).toContain("read"));
  runner.child.kill("SIGKILL");
  await runner.ended;
  const inMemory = readdirSync("/dev/shm").flatMap((name) => (/^podferry-.*-a$/.test(name) ? `/dev/shm/${name}` : []));
  const search = ["-rlF", "-Dskip", "-e", secret, "-e", btoa(secret), `${root}/scratch`, ...inMemory];
  expect([readdirSync(`${root}/scratch`).length, String(spawnSync("grep", search).stdout)]).toEqual([1, ""]);
});
