import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { labAvailable } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { describe, expect, test } from "vitest";
import { provisioner } from "../src/provision/provision.ts";
import { NODE_UNUSABLE } from "../src/provision/provisioned.ts";
import { upload } from "../src/ssh/upload.ts";
import { labSite } from "./support/lab-site.ts";

const RUNNER = Buffer.from('console.log("runner", process.env.LOADED ?? "")');

function untilPrinted(job, text) {
  return eventually(async () => expect(await readFile(`${job.dir}/job.out`, "utf8")).toBe(text));
}

async function site({ onTestFinished }, name, config) {
  const lab = await labSite(name, config);
  onTestFinished(() => lab.close());
  const provision = (settings, runner = RUNNER) =>
    provisioner(lab.shell, { ...lab.config, ...settings }, { runner, launchers: new Map() })();
  const start = (made) => lab.shell.run(`${made.preamble()}exec "$node" ${made.runnerPath}`);
  return { ...lab, provision, start };
}

describe.runIf(labAvailable("provisioning", "slurm", "htcondor")).concurrent("provisioning", () => {
  test("our Node and the runner are uploaded once, and run where no file is shared", async (context) => {
    const { provision, submit } = await site(context, "htcondor");
    const made = await provision();
    const inodes = ({ runnerPath, uploadedNodePath }) =>
      [runnerPath, uploadedNodePath].map((path) => statSync(path).ino);
    const first = inodes(made);
    expect(inodes(await provision())).toEqual(first);
    expect((await provision({}, Buffer.from("other"))).runnerPath).not.toBe(made.runnerPath);

    const script = `${made.preamble('"$PWD"')}"$node" job-runner-*.cjs`;
    const job = await submit(script, { inputFiles: [made.runnerPath, made.uploadedNodePath] });
    await untilPrinted(job, "runner \n");
  });

  test("the Node that a bash setup script loads is used, and nothing else is uploaded", async (context) => {
    const { provision, start, submit, shell, config } = await site(context, "htcondor", { sharedFileSystem: true });
    const bin = `${config.workDir}/module`;
    await shell.run(`mkdir -p "$1"`, { args: [bin] });
    await upload(shell, `${bin}/node`, { file: process.execPath }, { executable: true });
    const setup = `function module { echo loading; cd /; export PATH=${bin}:$PATH LOADED="it's\n$2"; }\r\nmodule load nodejs\r\n`;
    const made = await provision({ setup });
    expect(made.uploadedNodePath).toBeUndefined();
    expect(String((await start(made)).stdout)).toBe("runner it's\nnodejs\n");
    await untilPrinted(await submit(`${made.preamble()}"$node" ${made.runnerPath}`), "runner it's\nnodejs\n");
    await expect(provision({ setup: "module load nothing" })).rejects.toThrow(/not found.*backend.setup failed/);
  });

  test("a Node that cannot run is explained, with the remedy", async (context) => {
    const { provision, start, shell, config } = await site(context, "slurm");
    const program = await readFile("/usr/bin/true");
    const [otherMachine, newerGlibc] = [Buffer.from(program), Buffer.from(program)];
    otherMachine.writeUInt16LE(22, 18); // The ELF header's machine: s390.
    newerGlibc.write("GLIBC_2.99", program.indexOf("GLIBC_2.34"));
    for (const [content, words] of [
      [otherMachine, "not for its architecture"],
      [newerGlibc, "is too old for this build"],
      ["#!/bin/sh\necho v18.1.0", "Node v18.1.0 is too old"],
    ]) {
      const nodePath = `${config.workDir}/node`;
      await upload(shell, nodePath, content, { executable: true });
      const result = await start(await provision({ nodePath }));
      expect(result).toMatchObject({ exitCode: NODE_UNUSABLE, stderr: expect.stringContaining(words) });
      expect(result.stderr).toContain("set backend.nodePath");
    }
    await upload(shell, `${config.workDir}/uname`, "#!/bin/sh\necho Linux s390x", { executable: true });
    await expect(provision({ setup: `PATH=${config.workDir}:$PATH` })).rejects.toThrow("the site is Linux s390x");
  });
});
