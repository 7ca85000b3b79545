// What a run does when nobody watches, and the commands that work on it, with local processes.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { eventually, shell } from "@podferry/testkit";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { describe, expect, test } from "vitest";
import { laptop, podOf, sweepOf } from "./support/laptop.ts";

const UNTIL_GO = "echo up; until [ -e /out/go ]; do sleep 0.1; done; echo done";
const IDLE = "trap 'echo bye; exit 0' TERM; echo up; sleep 600 & wait";
const go = (me) => writeFileSync(join(me.dir, "state/podferry/claims/default/out/go"), "");
const twoSteps = podOf("p", "echo second", {
  initContainers: podOf("p", UNTIL_GO).spec.containers.map((it) => ({ ...it, name: "first" })),
});

describe.concurrent("a run goes on to its end, once", () => {
  test.for([
    [
      "its terminal is closed",
      (me, file) => me.inTerminal(`podferry run ${file}`),
      ({ child }) => child.kill("SIGKILL"),
    ],
    ["podferry is killed", (me, file) => me.start(["run", file]), ({ child }) => child.kill("SIGKILL")],
  ])("after %s, and after an unrelated run", async ([, start, interfere], context) => {
    const me = laptop(context);
    const command = start(me, me.file(twoSteps));
    await command.untilPrinted("[first] up");
    interfere(command);
    await command.ended;
    await me.ok("run", me.file(podOf("other", "true")));
    go(me);
    await me.ok("wait", "p");
    expect(await me.ok("logs", "p", "--all-containers")).toBe("[p/first] up\n[p/first] done\n[p/app] second\n");
  });

  test("with no further command, after its reader has gone", async (context) => {
    const me = laptop(context);
    const command = me.start([
      "run",
      me.file(
        sweepOf("s", "until [ -e /out/go ]; do echo more; sleep 0.1; done; echo x >>/out/ran", { completions: 3 }),
      ),
    ]);
    await command.untilPrinted("more");
    command.child.stderr.destroy();
    expect((await command.ended).exitCode).toBe(1);
    go(me);
    await eventually(() => expect(me.read("state/podferry/claims/default/out/ran")).toBe("x\nx\nx\n"));
  });

  test("through a hang-up that leaves it its output", async (context) => {
    const me = laptop(context);
    const command = me.start(["run", me.file(podOf("p", UNTIL_GO))]);
    await command.untilPrinted("[app] up");
    command.child.kill("SIGHUP");
    go(me);
    expect(await command.ended).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("[app] done") });
  });

  test("however often its supervisor is killed, and its config is gone", async (context) => {
    const me = laptop(context, { lifecycle: { backoff: { initialSeconds: 1 } } });
    await me.detach(
      sweepOf("s", "echo $JOB_COMPLETION_INDEX >>/out/ran; sleep 0.3", { completions: 12, parallelism: 3 }),
    );
    rmSync(me.configFile);
    for (let kills = 0; kills < 4; kills++) await me.loseSupervisors().then(() => me.get("s"));
    await me.ok("wait", "s");
    const ran = me.read("state/podferry/claims/default/out/ran").trim().split("\n");
    expect(ran.map(Number).sort((a, b) => a - b)).toEqual([...Array(12).keys()]);
  });
});

describe.concurrent("the commands", () => {
  test("get, describe, logs and wait tell of a sweep in which an index failed, until it is deleted", async (context) => {
    const me = laptop(context);
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "keys" }, stringData: { key: "hush-hush" } };
    const script = 'printf "one\\ntwo $JOB_COMPLETION_INDEX"; [ $JOB_COMPLETION_INDEX != 2 ]';
    expect(
      await me.detach(sweepOf("s", script, { completions: 5, parallelism: 2, backoffLimitPerIndex: 0 }), secret),
    ).toBe("job/s\n");
    expect(await me.try("wait", "job/s")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("failed indexes: 2"),
    });
    expect(await me.ok("get")).toMatch(/^NAME +STATUS +COMPLETIONS +DURATION +AGE\ns +Failed +4\/5 /);
    expect((await me.get("job", "s")).status).toMatchObject({
      succeeded: 4,
      failed: 1,
      completedIndexes: "0-1,3-4",
      failedIndexes: "2",
    });
    expect((await me.ok("get", "pods", "-l", "job-name=s", "-o", "name")).match(/^pod\/s-\d/gm)).toEqual(
      [0, 1, 2, 3, 4].map((n) => `pod/s-${n}`),
    );
    expect(await me.ok("describe", "s")).toMatch(/^Failed Pods:\n.*\n +s-2-\w+ +Error/m);
    expect(await me.ok("describe", "s-2")).toMatch(/State: +Exited 1 .*Normal +Started/s);
    expect([await me.ok("logs", "s-3"), await me.ok("logs", "s-3", "--tail", "1")]).toEqual(["one\ntwo 3", "two 3"]);
    expect(await me.ok("logs", "s-3", "--timestamps")).toMatch(/^\S+Z one\n\S+Z two 3$/);
    expect(await me.ok("logs", "s-3", "--since", "1ms")).toBe("");
    expect((await me.ok("logs", "s")).match(/two \d/g).join()).toBe("two 0,two 1,two 2,two 3,two 4");
    await me.ok("wait", "s-1");

    await eventually(() =>
      expect(readdirSync(join(me.runsDir, "1")).sort()).toEqual(["history.jsonl", "logs", "run.json"]),
    );
    for (const name of ["history.jsonl", "run.json"])
      expect(me.read(`state/podferry/runs/1/${name}`)).not.toMatch(/hush|aHVzaC1odXNo/);
    expect([await me.ok("delete", "s"), me.runsLeft()]).toEqual(['job "s" deleted\n', []]);
    expect(await me.try("logs", "s")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('there is no pod or Job "s"'),
    });
  });

  test("a name that is run again means the latest, and the earlier results stay", async (context) => {
    const me = laptop(context);
    for (const word of ["early", "late"]) await me.ok("run", me.file(podOf("p", `echo ${word}`)));
    await me.ok("run", me.file(podOf("p", "echo gone")), "--rm");
    expect(await me.ok("get")).toMatch(/AGE +RUN\np .* 1\np .* 2\n$/);
    expect([await me.ok("logs", "p"), await me.ok("logs", "p", "--run", "1")]).toEqual(["late\n", "early\n"]);
    await me.ok("delete", "p");
    expect(await me.ok("logs", "p")).toBe("early\n");
  });

  test("exec, port-forward, logs -f and get -w reach a pod that runs, and delete stops it gracefully", async (context) => {
    const me = laptop(context);
    const serve = `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 5, LocalPort => 18731, ReuseAddr => 1); while ($c = $s->accept) { print $c "hello"; close $c }' &`;
    const foreground = me.start(["run", me.file(podOf("p", `${serve} ${IDLE}`))]);
    await foreground.untilPrinted("[app] up");
    const [follower, watcher, forwarder] = [
      ["logs", "-f", "p"],
      ["get", "-w"],
      ["port-forward", "p", ":18731"],
    ].map((args) => me.start(args));
    const inside = await me.start(["exec", "-i", "p", "--", "sh", "-c", "cat; echo no >&2; exit 7"], { input: "a b" })
      .ended;
    expect(inside).toEqual({ exitCode: 7, stdout: "a b", stderr: "no\n" });
    expect((await me.inTerminal("podferry exec -it p -- test -t 0").ended).exitCode).toBe(0);
    const port = Number((await forwarder.untilPrinted(/:\d+ ->/)).slice(1, -3));
    await eventually(async () => expect(await text(connect(port, "127.0.0.1"))).toBe("hello"));
    await Promise.all([follower.untilPrinted("up"), watcher.untilPrinted("Running")]);
    expect((await me.try("wait", "p", "--timeout", "100ms")).stderr).toContain("the time is up");

    await me.ok("delete", "p", "--keep-logs");
    expect(await follower.ended).toMatchObject({ exitCode: 0, stdout: "up\nbye\n" });
    await watcher.untilPrinted("Completed").finally(() => watcher.stop());
    const codes = await Promise.all([
      foreground.ended,
      forwarder.ended,
      me.try("wait", "p"),
      me.try("exec", "p", "--", "true"),
    ]);
    expect(codes.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 1]);
  });

  test("cp copies trees and files both ways, whatever their names, and a claim's also after the end", async (context) => {
    const me = laptop(context);
    const odd = "-a $(b) 'c'.txt";
    mkdirSync(join(me.dir, "in/sub"), { recursive: true });
    writeFileSync(join(me.dir, "in/sub", odd), "odd");
    writeFileSync(join(me.dir, "in/tool"), "#!/bin/sh\n", { mode: 0o755 });
    await me.ok("cp", "in", "pvc/out:given");
    const pod = podOf("p", `cp -r /out/given /out/made; ${UNTIL_GO}`);
    pod.spec.volumes.push({ name: "scratch" });
    pod.spec.containers[0].volumeMounts.push({ name: "scratch", mountPath: "/scratch" });
    await me.detach(pod);
    await me.running("p");
    await me.ok("cp", `in/sub/${odd}`, "p:/scratch/re named");
    await me.ok("cp", "in", "p:/scratch/tree");
    await me.ok("cp", "p:/scratch", "back");
    expect([me.read("back/re named"), me.read(`back/tree/sub/${odd}`)]).toEqual(["odd", "odd"]);
    expect((await me.try("delete", "pvc/out")).stderr).toContain("is in use by run 1");
    go(me);
    await me.ok("wait", "p");

    await me.ok("cp", "p:/out/made/tool", "./");
    await me.ok("cp", "pvc/out:made", "results");
    expect([me.read(`results/sub/${odd}`), statSync(join(me.dir, "tool")).mode & 0o100]).toEqual(["odd", 0o100]);
    expect((await me.try("cp", "p:/scratch", "late")).stderr).toMatch(/not in a claim\n +fix: /);
    expect(await me.try("cp", "pvc/out:absent", "x")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("no such file"),
    });
    expect(await me.ok("get", "pvc")).toMatch(/^out +\//m);
    await eventually(() => me.ok("delete", "pvc", "out"));
    expect(existsSync(join(me.dir, "state/podferry/claims/default/out"))).toBe(false);
  });

  test("cp writes nothing through a link that a pod has left", async (context) => {
    const me = laptop(context);
    for (const name of ["outside", "results"]) mkdirSync(join(me.dir, name));
    await me.ok("run", me.file(podOf("p", "mkdir /out/d; echo x >/out/d/file")));
    symlinkSync("../outside", join(me.dir, "results/d"));
    await me.try("cp", "pvc/out:", "results");
    expect([readdirSync(join(me.dir, "outside")), me.read("results/d/file")]).toEqual([[], "x\n"]);
  });

  test.for(["--watch", "--detach", "--dry-run"])(
    "with %s, one refused pod keeps all from starting",
    async (flag, context) => {
      const me = laptop(context);
      const refused = podOf("no", "", {
        containers: [shell("app", "true", { securityContext: { privileged: true } })],
      });
      const { exitCode, stderr } = await me.try("run", me.file(podOf("fine", "touch /out/ran"), refused), flag);
      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/^fine.json:1:\d+: .*privileged: /m)]);
      expect([existsSync(join(me.dir, "state/podferry/claims/default/out/ran")), await me.ok("get")]).toEqual([
        false,
        "",
      ]);
    },
  );

  test("a run whose backend can no longer be loaded says so, and --force gives it up", async (context) => {
    const me = laptop(context);
    await me.detach(podOf("p", UNTIL_GO));
    await me.running("p");
    await me.loseSupervisors();
    go(me);
    const file = join(me.runsDir, "1/run.json");
    const definition = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(
      file,
      JSON.stringify({ ...definition, config: { ...definition.config, value: { backend: { type: "./gone.js" } } } }),
    );
    expect(await me.try("get")).toMatchObject({
      stdout: expect.stringMatching(/^p +0\/1 +Unknown/m),
      stderr: expect.stringContaining("gone.js"),
    });
    expect((await me.try("delete", "p")).exitCode).not.toBe(0);
    await me.ok("delete", "p", "--force");
    expect(me.runsLeft()).toEqual([]);
  });

  test("a supervisor whose directory is removed exits, and leaves alone the run that gets its number", async (context) => {
    const me = laptop(context);
    await me.detach(podOf("old", UNTIL_GO));
    await me.running("old");
    const [first] = me.supervisors();
    rmSync(me.runsDir, { recursive: true });
    await me.detach(podOf("new", IDLE));
    go(me);
    await eventually(() => expect(me.supervisors()).not.toContain(first));
    await me.running("new");
    expect(await me.ok("exec", "new", "--", "echo", "in")).toBe("in\n");
    await me.ok("delete", "new");
  });

  test("the pod of a first release's run that was killed is taken up", async (context) => {
    const me = laptop(context);
    await me.detach(podOf("p", UNTIL_GO));
    await me.running("p");
    const [pid] = me.supervisors();
    await me.loseSupervisors();
    const dir = join(me.runsDir, "1");
    const { host } = JSON.parse(readFileSync(join(dir, "run.json"), "utf8"));
    for (const name of ["history.jsonl", "objects.json"]) rmSync(join(dir, name));
    writeFileSync(join(dir, "run.json"), JSON.stringify({ version: 1, host, pid, backendHash: "" }));
    await me.running("p");
    go(me);
    await me.ok("wait", "p");
    expect(await me.ok("logs", "p")).toBe("up\ndone\n");
  });

  test("a state directory may be deeper than a socket's path", async (context) => {
    const me = laptop(context, { stateDir: "d".repeat(150) });
    await me.detach(podOf("p", IDLE));
    await me.running("p");
    expect(await me.ok("exec", "p", "--", "echo", "in")).toBe("in\n");
    await me.ok("delete", "p");
  });

  test("bash completes commands, options and names", async (context) => {
    const me = laptop(context);
    await me.ok("run", me.file(podOf("train", "true")));
    const script = `source <("$0" completion bash); for line in "lo" "logs --ta" "logs t" "get -o y"; do
      COMP_WORDS=(podferry $line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _podferry "$0"; echo "\${COMPREPLY[*]}"; done`;
    const { stdout } = await me.start([PODFERRY_MAIN], { program: ["bash", "-c", script] }).ended;
    expect(stdout).toBe("logs\n--tail\ntrain\nyaml\n");
  });
});
