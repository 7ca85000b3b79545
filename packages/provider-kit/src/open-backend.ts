import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Backend, BackendContext, Logger, Provider, Settings } from "@podferry/core";
import { messageOf, SetupError } from "@podferry/core";
import { errorCode, makePrivateDirectory } from "@podferry/system/files";
import { createEngineProvider } from "./engine-provider.ts";
import { lockDirectory } from "./state/lock.ts";
import { claimOwnerId, type OwningNode } from "./state/owner.ts";

export interface BackendOptions {
  readonly stateDir: string;
  readonly settings: Settings;
  readonly log: Logger;
  readonly servesOthers: boolean;
  /** What relative paths in the config start from. Default: the working directory. */
  readonly configDir?: string;
  /** Turn it off only where something else already keeps a second process out. */
  readonly lock?: boolean;
  /** False where no later process will open the state, as in a job. Nothing then waits for the disk. */
  readonly durable?: boolean;
  /** The Node whose pods these are. */
  readonly node?: OwningNode & Pick<BackendContext, "awaitsPod">;
}

async function enter(
  options: BackendOptions,
  backend?: string,
): Promise<{ context: BackendContext; unlock: () => void }> {
  const { log, servesOthers, configDir = ".", lock = true, durable = true } = options;
  const { security } = options.settings;
  const settings = { ...options.settings, security: { ...security, trustPods: security.trustPods || !servesOthers } };
  const stateDir = resolve(options.stateDir);
  let unlock = (): void => {};
  try {
    await makePrivateDirectory(stateDir);
    if (lock) unlock = await lockDirectory(stateDir);
    const context: BackendContext = {
      stateDir,
      ownerId: await claimOwnerId(stateDir, backend, durable, options.node),
      awaitsPod: options.node?.awaitsPod,
      servesOthers,
      settings,
      log,
      resolvePath: (path) => resolve(configDir, path.replace(/^~(?=\/|$)/, homedir)),
      sandboxDir: (podUid) => join(stateDir, "pods", podUid, "sandbox"),
      createProvider: (runtime) => createEngineProvider(runtime, context, durable),
    };
    return { context, unlock };
  } catch (cause) {
    unlock();
    if (errorCode(cause) === undefined) throw cause;
    throw new SetupError(
      `cannot use the state directory ${stateDir}: ${messageOf(cause)}`,
      "set stateDir to a directory that this user can write",
      { cause },
    );
  }
}

export async function withBackendContext<T>(
  options: BackendOptions,
  work: (context: BackendContext) => Promise<T>,
): Promise<T> {
  const { context, unlock } = await enter(options);
  try {
    return await work(context);
  } finally {
    unlock();
  }
}

/** The state directory stays locked until the provider is closed. */
export async function openBackend<Config>(
  backend: Backend<Config>,
  config: Config,
  options: BackendOptions,
): Promise<Provider> {
  const { context, unlock } = await enter(options, backend.name);
  try {
    const provider = await backend.open(config, context);
    return {
      get capabilities() {
        return provider.capabilities;
      },
      preview: provider.preview?.bind(provider),
      create: (input) => provider.create(input),
      adopt: provider.adopt?.bind(provider),
      update: (input) => provider.update(input),
      delete: (uid, deletion) => provider.delete(uid, deletion),
      forget: (uid) => provider.forget(uid),
      watch: (listener) => provider.watch(listener),
      logs: (request, signal) => provider.logs(request, signal),
      exec: (target, command, session) => provider.exec(target, command, session),
      attach: (target, session) => provider.attach(target, session),
      connect: (uid, port) => provider.connect(uid, port),
      connectNetwork: provider.connectNetwork?.bind(provider),
      stats: () => provider.stats(),
      capacity: () => provider.capacity(),
      machines: provider.machines?.bind(provider),
      allocationUse: provider.allocationUse?.bind(provider),
      catchUp: provider.catchUp?.bind(provider),
      health: () => provider.health(),
      close: () => provider.close().finally(unlock),
    };
  } catch (error) {
    unlock();
    throw error;
  }
}
