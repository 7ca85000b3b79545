import { Readable } from "node:stream";
import type { Backend } from "@podferry/core";
import type { BatchConfig } from "./config.ts";
import { teamOf } from "./request/teams.ts";
import { openShell } from "./ssh/open-shell.ts";

/** The submit host, which sees the directories that the compute nodes share. */
export const openClaimHost: NonNullable<Backend<BatchConfig>["openClaimHost"]> = (config, context) => {
  const { ssh = config.ssh, workDir = config.workDir } = teamOf(config, context.namespace) ?? {};
  const shell = openShell(ssh, context);
  return {
    claimsDir: `${workDir}/claims`,
    async exec(script, args) {
      const { stdin, stdout, done, close } = await shell.open(script, { args });
      async function* stderr(): AsyncGenerator<Buffer> {
        yield Buffer.from((await done).stderr);
      }
      return { stdin, stdout, stderr: Readable.from(stderr()), exitCode: done.then(({ exitCode }) => exitCode), close };
    },
    close: () => shell.close(),
  };
};
