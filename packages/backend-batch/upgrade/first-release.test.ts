import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { labAvailable, runLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { TestSite } from "@podferry/testkit/test-site";
import { beforeAll, describe, expect, test } from "vitest";
import { labConfig, SPOOLING } from "../test/support/lab-backend.ts";
import { openRig } from "../test/support/rig.ts";

const RELEASE = "6a6c57d";
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const CHECKOUT = `${ROOT}.tools/release-${RELEASE}`;
const MAIN = `${CHECKOUT}/apps/cli/dist/main.js`;

const SLURM = { name: "slurm", wait: "--begin=now+1hour", release: "scontrol update jobid=$1 StartTime=now" };
const HTCONDOR = { name: "htcondor", wait: "requirements = MY.Go =?= true", release: "condor_qedit $1 Go true" };

describe.runIf(labAvailable("an upgrade", "slurm", "htcondor")).concurrent("jobs of the first release", () => {
  beforeAll(() => {
    const build = `mkdir -p "$1" && git archive ${RELEASE} | tar -x -C "$1" && cd "$1" && git init -q && tooling/bootstrap.sh`;
    if (!existsSync(MAIN)) execFileSync("sh", ["-c", build, "sh", CHECKOUT], { cwd: ROOT });
  });

  test.for([
    { title: "Slurm", ...SLURM, port: 18_611 },
    { title: "HTCondor", ...HTCONDOR, port: 18_612 },
    { title: "HTCondor with spooling", ...HTCONDOR, port: 18_613, more: SPOOLING },
  ])("carry on under this one, queued or running, on $title", async (site, { onTestFinished }) => {
    const { name, wait, release, port, more } = site;
    const config = await labConfig(name, { ...more, presets: { waits: { directives: [wait] } } });
    const old = await TestSite.prepare({ backend: { type: name, ...config } });
    onTestFinished(() => old.cleanUp());
    old.daemon = new RunningCommand(["serve", "--config", old.path("podferry.json")], {
      program: [process.execPath, MAIN],
    });
    old.url = JSON.parse(await old.daemon.untilPrinted(/^.*"msg":"serving".*\n/m)).url;
    const listen = `$|=1; $s = IO::Socket::INET->new(Listen => 5, LocalPort => ${port}, ReuseAddr => 1); print "up\\n"`;
    const serve = `perl -MIO::Socket::INET -e '${listen}; while ($c = $s->accept) { print $c "hello"; close $c }'`;
    const running = defaultedPod(`trap 'exit 7' TERM; ${serve} & wait`);
    const queued = defaultedPod("echo late", { annotations: { "batch.podferry.io/preset": "waits" } });
    for (const pod of [queued, running]) expect((await old.ask("POST", "/create", { pod })).status).toBe(200);
    await eventually(async () => expect((await old.ask("GET", "/status", [running])).body).toContain("startedAt"));
    await old.daemon.stop("SIGKILL");

    const rig = await openRig(name, config, { stateDir: old.path("state") });
    onTestFinished(() => rig.close());
    const { uid } = running.metadata;
    await rig.running(uid);
    await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
    expect(await rig.exec(uid, ["echo", "inside"])).toEqual({ stdout: "inside\n", stderr: "", exitCode: 0 });
    expect(await text(await rig.provider.connect(uid, port))).toBe("hello");
    await rig.provider.delete(uid);
    expect((await rig.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(7);

    const { jobId } = await rig.when(queued.metadata.uid, ({ status }) => status.reason === "JobQueued");
    await runLab(name, "run", "sh", "-c", release, "sh", jobId);
    expect((await rig.ended(queued.metadata.uid)).phase).toBe("Succeeded");
    expect(await rig.logs(queued.metadata.uid)).toBe("late\n");
  });
});
