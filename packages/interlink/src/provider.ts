import { type BackendContext, type Capabilities, messageOf, type Provider } from "@podferry/core";
import { repeat } from "@podferry/system/repeat";
import { atMost, TimeLimitError, withTimeLimit } from "@podferry/system/waiting";
import type { InterlinkConfig } from "./config.ts";
import { discover } from "./discovery.ts";
import { extensionSite } from "./extension/extension-site.ts";
import { SiteClient } from "./http/site-client.ts";
import { openSitePods } from "./pods/site-pods.ts";
import type { Site } from "./site.ts";
import { upstreamSite } from "./upstream/upstream-site.ts";

const UNKNOWN_CAPABILITIES: Capabilities = { supports: [], podIp: "none" };

/** How long `open` and `health` wait for a site that says nothing. */
const PATIENCE_MS = 10_000;

/** Until the site has answered, pods keep their stored statuses and every operation rejects with the cause. */
export async function openProvider(config: InterlinkConfig, context: BackendContext): Promise<Provider> {
  const pods = await openSitePods(context, async (record) => (await site()).cleanUp(record));
  const { registry } = pods;
  const client = new SiteClient(config, context);
  const link = { client, pods, config: config.stock, settings: context.settings };
  const closing = new AbortController();
  let found: Site | undefined;
  let finding: Promise<Site> | undefined;

  async function find(): Promise<Site> {
    const discovery = await discover(client, config.protocol);
    closing.signal.throwIfAborted();
    context.log.info({ url: config.url, protocol: discovery.protocol }, "using site");
    found =
      discovery.protocol === "extension"
        ? extensionSite(client, pods, discovery.capabilities, context)
        : upstreamSite({ ...link, protocol: discovery.protocol }, context.log);
    await found.caughtUp;
    return found;
  }

  function site(): Promise<Site> {
    finding ??= find().catch((error: unknown) => {
      finding = undefined;
      throw error;
    });
    return finding;
  }

  const firstAttempt = site().catch((error) => context.log.warn({ error: messageOf(error) }, "site unreachable"));
  const looking = repeat(
    () => site().then(() => undefined),
    () => {},
    closing.signal,
  );
  await atMost(PATIENCE_MS, firstAttempt);

  return {
    get capabilities() {
      return found?.capabilities ?? UNKNOWN_CAPABILITIES;
    },
    watch: (listener) => registry.statuses.watch(listener),
    create: async (input) => (await site()).create(input),
    adopt: async (input, jobId) => (await site()).adopt(input, jobId),
    update: async (input) => (await site()).update(input),
    delete: async (uid, options) => (await site()).delete(uid, options),
    forget: (uid) => registry.forget(uid),
    logs: async (request, signal) => (await site()).logs(request, signal),
    exec: async (target, command, options) => (await site()).exec(target, command, options),
    attach: async (target, options) => (await site()).attach(target, options),
    connect: async (uid, port) => (await site()).connect(uid, port),
    stats: async () => (await site()).stats(),
    capacity: async () => (await site()).capacity(),
    health: () =>
      withTimeLimit(PATIENCE_MS, undefined, async () => (await site()).health()).catch((error: unknown) => ({
        reachable: false,
        cause: error instanceof TimeLimitError ? `${config.url} does not answer` : messageOf(error),
      })),
    async close() {
      closing.abort();
      const siteClosed = found?.close();
      if (found === undefined) client.close();
      await Promise.all([siteClosed, looking]);
      await registry.close();
    },
  };
}
