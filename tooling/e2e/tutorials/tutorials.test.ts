// Types each tutorial's commands into terminals, with a package installed outside the checkout, against the lab's Slurm site.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { labAvailable, labLogin, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { describe, expect, test } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../../../", import.meta.url));

const blocksOf = (name) =>
  [...readFileSync(join(CHECKOUT, "docs/tutorials", name), "utf8").matchAll(/^```sh\n(.*?)^```/gms)].map(([, s]) => s);

async function newcomer({ onTestFinished }, tutorial, cluster) {
  const [lab, images] = [await startLab("site"), await startLab("images")];
  const home = mkdtempSync(join(tmpdir(), "podferry-tutorial-"));
  const cwd = join(home, "work");
  for (const dir of [cwd, join(home, "bin")]) mkdirSync(dir);
  execFileSync(".tools/node_modules/.bin/pnpm", ["pack", "--pack-destination", cwd], { cwd: CHECKOUT });

  // OpenSSH ignores HOME, so a wrapper names this user's config.
  const { host, port, user, privateKeyFile, knownHostsFile } = labLogin(lab);
  const alias = `Host cluster\nHostName ${host}\nPort ${port}\nUser ${user}\nIdentityFile ${privateKeyFile}`;
  writeFileSync(join(home, "ssh_config"), `${alias}\nUserKnownHostsFile ${knownHostsFile}\n`);
  writeFileSync(join(home, "bin/ssh"), `#!/bin/sh\nexec /usr/bin/ssh -F ${home}/ssh_config "$@"\n`, { mode: 0o755 });

  const path = [
    join(home, "bin"),
    cluster && dirname(cluster("LAB_KUBECTL")),
    dirname(process.execPath),
    "/usr/bin:/bin",
  ];
  const env = {
    ...{ HOME: home, XDG_CONFIG_HOME: undefined, XDG_STATE_HOME: undefined, XDG_CACHE_HOME: undefined },
    ...{ PATH: path.filter(Boolean).join(":"), SHELL: "/bin/bash", TERM: "xterm", npm_config_prefix: home },
    KUBECONFIG: cluster?.("KUBECONFIG"),
  };
  const blocks = blocksOf(tutorial);
  const terminals = [];
  /** Killing the result closes the terminal. */
  const open = () => {
    const program = ["script", "-qefc", `set -e\n${blocks.shift()}`, "/dev/null"];
    terminals.push(new RunningCommand([], { program, cwd, env, input: null }));
    return terminals.at(-1);
  };
  const finish = async (terminal = open()) => {
    expect((await terminal.ended).exitCode, terminal.output).toBe(0);
    return terminal.output;
  };
  const workDir = `${lab("LAB_SSH_WORKDIR")}/tutorial-${randomUUID()}`;
  onTestFinished(async () => {
    await Promise.all(terminals.map((terminal) => terminal.stop("SIGKILL")));
    await new RunningCommand(["delete", "--all", "--force"], { env }).ended;
    rmSync(home, { recursive: true });
  });
  return {
    ...{ home, cwd, workDir, blocks, open, finish },
    async init(configFile) {
      const terminal = open();
      await terminal.untilPrinted("A directory");
      terminal.child.stdin.write(`${workDir}\n\n`);
      expect(await finish(terminal)).toContain("found slurm");
      // The lab has no Docker Hub.
      appendFileSync(configFile, `images: ${JSON.stringify(publicBusybox(images))}\n`);
    },
  };
}

describe.runIf(labAvailable("the tutorials", "site", "images", "cluster")).concurrent("as written", () => {
  test("a first sweep", async (context) => {
    const me = await newcomer(context, "first-sweep.md");
    await me.finish();
    await me.init(join(me.home, ".config/podferry/config.yaml"));
    await me.finish();
    expect(await me.finish()).toMatch(/sbatch .*--array=0-7%2.*\njob\/pi\r/s);
    const following = me.open();
    await following.untilPrinted("samples:");
    await following.stop("SIGKILL");
    expect(following.output).not.toContain("128000 samples:");

    expect((await me.finish()).match(/ Completed /g)).toHaveLength(8);
    const estimates = readdirSync(join(me.cwd, "results")).map((name) =>
      Number(readFileSync(join(me.cwd, "results", name), "utf8").split(": ")[1]),
    );
    expect(estimates).toEqual(Array(8).fill(expect.closeTo(Math.PI, 0)));
    await me.finish();
    expect([me.blocks, readdirSync(join(me.workDir, "claims/default"))]).toEqual([[], []]);
  });

  test("a first node", async (context) => {
    const me = await newcomer(context, "first-node.md", await startLab("cluster"));
    await me.finish();
    await me.init(join(me.cwd, "node.yaml"));
    await me.finish();
    const first = me.open();
    expect(await me.finish()).toMatch(/countdown-\w+ +1\/1 +Running .* slurm-site/);
    await first.stop("SIGKILL");
    const [, jobId] = /"jobId":"(\d+)"/.exec(first.output);
    await eventually(async () =>
      expect(await runLab("site", "run", "squeue", "-ho", "<%i>")).not.toContain(`<${jobId}>`),
    );

    const second = me.open();
    expect(await me.finish()).toMatch(/\n20\r\n.*\n1\r\ndone/s);
    await me.finish();
    second.child.stdin.write("\x03");
    await second.ended;
    await me.finish();
    expect(me.blocks).toEqual([]);
  });
});
