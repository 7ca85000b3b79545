import { type Capabilities, type Feature, type Provider, ProviderError } from "@podferry/core";
import { chooseLogAttempt, isTerminal } from "@podferry/core/status";
import type { RunnerApi } from "@podferry/job-runner/protocol";
import { formatLogs } from "@podferry/logs/format-logs";
import { remoteLog } from "@podferry/logs/remote-log";
import type { Link } from "@podferry/transport/link";
import { remoteSession } from "@podferry/transport/sessions";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

type Access = Pick<Provider, "logs" | "exec" | "attach" | "connect">;

/** The operations that look into a pod: logs from the job's directory, and the rest from its runner. */
export function podAccess(
  site: Site,
  find: (uid: string) => PodRecord | undefined,
  capabilities: () => Capabilities,
): Access {
  function recordOf(uid: string): PodRecord {
    const record = find(uid);
    if (!record) throw new ProviderError("not-found", `pod ${uid} not found`);
    return record;
  }

  async function runnerOf(uid: string, feature: Feature): Promise<Link<RunnerApi>> {
    const { supports, gaps } = capabilities();
    if (!supports.includes(feature)) {
      throw new ProviderError(
        "unsupported",
        `${feature} is not available: ${gaps?.[feature]?.why ?? "the launcher lacks it"}`,
      );
    }
    const { name, jobId, report, final } = recordOf(uid).facts;
    if (final || (report && isTerminal(report.status)))
      throw new ProviderError("bad-request", `pod "${name}" has ended`);
    if (!report || jobId === undefined)
      throw new ProviderError("bad-request", `the job of pod "${name}" has not started`);
    return site.runners.to(jobId, report.relay);
  }

  return {
    async logs(request, signal) {
      const { uid, container, follow = false, tailLines, sinceMs } = request;
      const record = recordOf(uid);
      const address = {
        uid,
        container,
        attempt: chooseLogAttempt(record.report, request),
        selection: { follow, tailLines, sinceMs },
      };
      const channel =
        site.route === "transfer" && !record.facts.final
          ? await (await runnerOf(uid, "liveLogs")).stream("logs", address)
          : await (await site.agent.link()).stream("logs", address);
      return formatLogs(remoteLog(channel, signal), request);
    },
    async exec({ uid, container }, command, options) {
      return remoteSession(await (await runnerOf(uid, "exec")).stream("exec", { container, command, options }));
    },
    async attach({ uid, container }, options) {
      return remoteSession(await (await runnerOf(uid, "attach")).stream("attach", { container, options }));
    },
    connect: async (uid, port) => (await runnerOf(uid, "portForward")).stream("connect", port),
  };
}
