import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { labAvailable, labLogin, startLab } from "@podferry/lab";
import { shell } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { afterAll, describe, expect, test } from "vitest";
import { parse } from "yaml";

const EXAMPLES = fileURLToPath(new URL("../../../examples/", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "podferry-run-"));
afterAll(() => rmSync(root, { recursive: true }));

function workspace(config = {}) {
  const dir = mkdtempSync(join(root, "case-"));
  writeFileSync(
    join(dir, "config.json"),
    JSON.stringify({ stateDir: "state", backend: { launcher: "plain" }, ...config }),
  );
  const command = (name, args, input) =>
    new RunningCommand([name, "--config", "config.json", ...args], { cwd: dir, input });
  return {
    dir,
    run: (...args) => command("run", args),
    pipe: (input, ...args) => command("run", ["-", ...args], input),
    doctor: () => command("doctor", []),
    runsLeft: () => readdirSync(join(dir, "state/runs")),
  };
}

const pod = (spec) =>
  JSON.stringify(
    { apiVersion: "v1", kind: "Pod", metadata: { name: "p" }, spec: { restartPolicy: "Never", ...spec } },
    null,
    1,
  );
const exitCodes = ({ status }) =>
  Object.fromEntries(status.containerStatuses.map(({ name, state }) => [name, state.terminated.exitCode]));
const idle = (onTerm) => shell("app", `trap '${onTerm}' TERM; echo "pid $$$$."; while :; do sleep 0.1; done`);

function testExamples(backend) {
  test("hello-world succeeds, with its output in order and kubectl's table", async () => {
    const place = workspace({ backend: await backend() });
    const { exitCode, stdout, stderr } = await place.run(`${EXAMPLES}hello-world.yaml`).ended;
    const lines = stderr.split("\n").filter((line) => line.startsWith("["));
    expect(exitCode, stderr).toBe(0);
    expect(lines.slice(0, 2)).toEqual(["[first] first init container", "[second] second init container"]);
    expect(lines.slice(2).sort()).toEqual([
      "[english] Hello, world",
      "[french] Bonjour, le monde",
      "[italian] Ciao, mondo",
    ]);
    expect(stdout).toMatch(/container first exited 0.*pod hello-world is Succeeded/s);
    expect(stdout).toMatch(/^NAME +READY +STATUS +RESTARTS +AGE\nhello-world +0\/3 +Completed +0 +\d+s\n$/m);
    expect(readdirSync(join(place.dir, "state/runs/1")).sort()).toEqual(["history.jsonl", "logs", "run.json"]);
  });

  test("one-container-fails fails, and --watch prints whole pods", async () => {
    const { exitCode, stdout } = await workspace({ backend: await backend() }).run(
      `${EXAMPLES}one-container-fails.yaml`,
      "-o",
      "json",
      "--watch",
    ).ended;
    const pods = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(exitCode).toBe(1);
    // A batch site is polled, so a short Running may pass unseen.
    expect(pods.map(({ status }) => status.phase).join()).toMatch(/^(Pending,)+(Running,)*Failed$/);
    expect(pods.every(({ spec }) => spec.containers.length === 3)).toBe(true);
    expect(exitCodes(pods.at(-1))).toEqual({ fails: 1, succeeds: 0, "succeeds-later": 0 });
  });
}

describe.concurrent("the examples as local processes", () => testExamples(() => ({ launcher: "plain" })));

describe.runIf(labAvailable("the examples on Docker", "docker")).concurrent("the examples on Docker", () => {
  testExamples(async () => ({ type: "docker", host: (await startLab("docker"))("DOCKER_HOST") }));
});

describe.runIf(labAvailable("the examples on Slurm", "slurm")).concurrent("the examples on Slurm", () => {
  testExamples(async () => {
    const lab = await startLab("slurm");
    const ssh = labLogin(lab);
    return {
      type: "slurm",
      ssh,
      workDir: `${lab("LAB_SSH_WORKDIR")}/podferry`,
      launcher: "bubblewrap",
      queryIntervalSeconds: 2,
    };
  });
});

describe.concurrent("podferry run", () => {
  test("takes a Job with its ConfigMap and Secret, and prints YAML that it can run again", async () => {
    const place = workspace();
    const objects = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {A: "no"}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {B: b}}`;
    writeFileSync(join(place.dir, "objects.yaml"), objects);
    const app = {
      ...shell("app", "echo $A $B $C"),
      env: [{ name: "C", value: "0644" }],
      envFrom: [{ configMapRef: { name: "c" } }, { secretRef: { name: "s" } }],
    };
    const job = {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "j" },
      spec: { template: { spec: { restartPolicy: "Never", containers: [app] } } },
    };
    const first = await place.pipe(JSON.stringify(job), "objects.yaml", "-o", "yaml").ended;
    expect(first.stderr).toContain("job j is Complete");
    expect(parse(first.stdout).status.phase).toBe("Succeeded");
    const second = await place.pipe(first.stdout, "objects.yaml").ended;
    for (const { stderr } of [first, second]) expect(stderr).toContain("[app] no b 0644\n");
  });

  test("prints the output of every instance", async () => {
    const place = workspace({ lifecycle: { backoff: { initialSeconds: 4, maxSeconds: 4 } } });
    const script = `echo x >>${place.dir}/runs; n=$(grep -c x ${place.dir}/runs); echo run $n; [ $n = 4 ]`;
    const { exitCode, stdout, stderr } = await place.pipe(
      pod({ restartPolicy: "OnFailure", containers: [shell("app", script)] }),
      "--watch",
    ).ended;
    expect(exitCode).toBe(0);
    expect(stderr.match(/^\[app\].*/gm)).toEqual([1, 2, 3, 4].map((n) => `[app] run ${n}`));
    expect(stdout).toMatch(/^NAME.*CrashLoopBackOff.*Completed +3 /s);
  });

  test("a failed init container shows as kubectl shows it", async () => {
    const { exitCode, stdout, stderr } = await workspace().pipe(
      pod({ initContainers: [shell("init", "exit 3")], containers: [shell("app", "echo ran")] }),
    ).ended;
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/^init +init +Error +3 +0\napp +app +PodInitializing +- +0\n.*^p +0\/1 +Init:Error/ms);
    expect(stderr).not.toContain("[app]");
  });

  test("the first signal stops the pod gracefully, and the run fails", async () => {
    const command = workspace().pipe(
      pod({ restartPolicy: "Always", containers: [idle("echo bye; exit 0")] }),
      "-o",
      "json",
    );
    await command.untilPrinted("[app] pid");
    command.child.kill("SIGINT");
    const { exitCode, stdout, stderr } = await command.ended;
    expect([exitCode, JSON.parse(stdout).status.phase]).toEqual([1, "Succeeded"]);
    expect(stderr).toContain("[app] bye");
  });

  test("the second signal kills it", async () => {
    const command = workspace().pipe(
      pod({ terminationGracePeriodSeconds: 900, containers: [idle("echo no")] }),
      "-o",
      "json",
    );
    await command.untilPrinted("[app] pid");
    command.child.kill("SIGTERM");
    await command.untilPrinted("[app] no");
    command.child.kill("SIGTERM");
    const { exitCode, stdout } = await command.ended;
    expect([exitCode, exitCodes(JSON.parse(stdout))]).toEqual([1, { app: 137 }]);
  });

  const app = (fields) => pod({ containers: [{ ...shell("app", "echo ran"), ...fields }] });
  test.each([
    ["bad YAML", "a: [b\nc: d", [], /^\(stdin\):2:1: bad YAML/],
    ["an unknown field", app({ comand: [] }), [], /^\(stdin\):\d+:5: spec.containers\[0\].comand: unknown field/],
    [
      "a missing Secret",
      app({ envFrom: [{ secretRef: { name: "keys" } }] }),
      [],
      /^\(stdin\):\d+:\d+: spec.containers\[0\].envFrom.*"keys" not found/,
    ],
    [
      "a refused pod",
      app({ securityContext: { privileged: true } }),
      [],
      /^\(stdin\):\d+:\d+: spec.containers\[0\].securityContext.privileged: /,
    ],
    ["too much input", "#".repeat(5 * 2 ** 20), [], /^\(stdin\): .*limit of 4 MiB/],
    ["a missing file", app({}), ["absent.yaml"], /^absent.yaml: no such file/],
    ["an unknown option", app({}), ["--wach"], /Did you mean --watch/],
    ["an unknown backend", app({}), ["--backend", "dokcer"], /did you mean docker/],
  ])("%s exits 2", async (_, input, args, message) => {
    const { exitCode, stdout, stderr } = await workspace().pipe(input, ...args).ended;
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\[app\]|^\s+at /m);
    expect([exitCode, stdout]).toEqual([2, ""]);
  });

  test("cached code of another build is replaced, and an unusable cache directory does no harm", async () => {
    const { dir } = workspace();
    const args = ["run", "--config", "config.json", `${EXAMPLES}hello-world.yaml`];
    const runWith = async (XDG_CACHE_HOME) =>
      (await new RunningCommand(args, { cwd: dir, env: { XDG_CACHE_HOME } }).ended).exitCode;
    expect(await runWith(dir)).toBe(0);
    const cache = join(dir, "podferry", readdirSync(join(dir, "podferry"))[0]);
    writeFileSync(cache, readFileSync(cache).fill("-", 0, 8));
    expect([await runWith(dir), await runWith(join(dir, "config.json"))]).toEqual([0, 0]);
    expect(readFileSync(cache, "latin1")).toMatch(/^[\da-f]{64}/);
  });

  test("an unreachable backend exits 2", async () => {
    const place = workspace({ backend: { type: "docker", host: `unix://${root}/absent.sock` } });
    const { exitCode, stderr } = await place.run(`${EXAMPLES}hello-world.yaml`).ended;
    expect([exitCode, place.runsLeft()]).toEqual([2, []]);
    expect(stderr).toMatch(/unreachable.*absent.sock/);
  });
});

describe.concurrent("podferry doctor", () => {
  test("passes a working backend, and leaves nothing", async () => {
    const place = workspace();
    const { exitCode, stdout } = await place.doctor().ended;
    expect(stdout).toMatch(/^ok +config/);
    expect([exitCode, readdirSync(join(place.dir, "state"))]).toEqual([0, []]);
  });

  test("says what to fix in a backend", async () => {
    const { exitCode, stdout } = await workspace({
      backend: { type: "docker", host: `unix://${root}/absent.sock` },
    }).doctor().ended;
    expect(stdout).toMatch(/^failed .*absent.sock.*\n +fix: /m);
    expect(exitCode).toBe(1);
  });

  test("reads the server's token and certificate files", async () => {
    const auth = { type: "bearer", tokenFile: "tokens" };
    const bad = workspace({ server: { auth, tls: { certFile: "absent.pem", keyFile: "absent.pem" } } });
    const good = workspace({ server: { auth }, security: { trustPods: true } });
    writeFileSync(join(bad.dir, "tokens"), "# none yet\n");
    writeFileSync(join(good.dir, "tokens"), "letmein\n");
    const [failed, passed] = await Promise.all([bad.doctor().ended, good.doctor().ended]);
    expect(failed.stdout).toMatch(/^failed +server authentication: .*holds no token\n +fix: /m);
    expect(failed.stdout).toMatch(/^failed +server TLS files: server.tls.certFile: .*absent.pem/m);
    expect(passed.stdout).toMatch(/^ok +server authentication: bearer/m);
    expect([failed.exitCode, passed.exitCode]).toEqual([1, 0]);
  });

  test("checks the daemons' sections", async () => {
    const { exitCode, stderr } = await workspace({ node: { adress: "127.0.0.1" } }).doctor().ended;
    expect(stderr).toContain("node.adress: unknown key\n  fix: did you mean address?");
    expect(exitCode).toBe(2);
  });
});
