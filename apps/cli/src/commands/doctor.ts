import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { BackendContext, Check } from "@podferry/core";
import { serverConfigSchema } from "@podferry/plugin-server/config";
import { withBackendContext } from "@podferry/provider-kit";
import { failedCheck } from "@podferry/provider-kit/checks";
import { nodeConfigSchema } from "@podferry/virtual-node/config";
import type { Config } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { createTerminalLogger } from "../print/terminal.ts";

/** All that can be asked of a backend without a `doctor` of its own. */
async function* checkOpens({ backend, backendConfig }: Config, context: BackendContext): AsyncIterable<Check> {
  const provider = await backend.open(backendConfig, context);
  const health = await provider.health();
  await provider.close();
  if (health.reachable) yield { name: "backend", result: "ok", detail: "it opens, and is reachable" };
  else yield { name: "backend", result: "failed", detail: health.cause };
}

export async function doctor(config: Config): Promise<number> {
  const { backend, backendConfig, settings, configDir, resolvePath } = config;
  const node = config.has("node") ? await config.section("node", nodeConfigSchema) : undefined;
  const server = config.has("server") ? await config.section("server", serverConfigSchema) : undefined;

  let failures = 0;
  const report = ({ name, result, detail, fix }: Check): void => {
    console.log(`${result.padEnd(8)} ${name}: ${detail}`);
    if (fix && result !== "ok") console.log(`${"".padEnd(8)} fix: ${fix}`);
    if (result === "failed") failures++;
  };
  report({ name: "config", result: "ok", detail: `valid, for the backend ${backend.name}` });

  // Within the real state directory, since a backend may depend on where that lies.
  let scratch: string;
  try {
    mkdirSync(config.stateDir, { recursive: true, mode: 0o700 });
    scratch = mkdtempSync(join(config.stateDir, "doctor-"));
  } catch (error) {
    report(failedCheck("state directory", error, "set stateDir to a directory that this user can write to"));
    return EXIT.failed;
  }
  report({ name: "state directory", result: "ok", detail: `${config.stateDir} is writable` });

  const servesOthers = config.has("node") || config.has("server");
  const options = { settings, configDir, servesOthers, log: await createTerminalLogger() };
  const examine = (name: string, checks: (context: BackendContext) => AsyncIterable<Check>): Promise<void> =>
    withBackendContext({ ...options, stateDir: join(scratch, name) }, async (context) => {
      for await (const check of checks(context)) report(check);
    }).catch((error: unknown) => report(failedCheck(name, error)));

  await examine("backend", (context) => backend.doctor?.(backendConfig, context) ?? checkOpens(config, context));
  if (node !== undefined) {
    const { checkNode } = await import("@podferry/virtual-node");
    await examine("node", (context) =>
      checkNode({ config: node, resolvePath, openProvider: () => backend.open(backendConfig, context) }),
    );
  }
  if (server !== undefined) {
    const { checkServer } = await import("@podferry/plugin-server");
    await examine("server", ({ log }) => checkServer(server, resolvePath, log));
  }
  rmSync(scratch, { recursive: true, force: true });
  return failures === 0 ? EXIT.succeeded : EXIT.failed;
}
