/** What `Provider` promises beyond a kubelet's behaviour. No kubelet can be asked, so these state their own results. */

import { deepStrictEqual, match, ok, rejects } from "node:assert";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Provider } from "@podferry/core";
import { reportsIn } from "@podferry/provider-kit";
import { brokenInvariants } from "../play/invariants.ts";
import { readLog } from "../play/reading.ts";
import { eventually, waitFor } from "../play/waiting.ts";
import { countRuns, idle, secret, shell } from "../scenarios/phrases.ts";
import type { Check } from "./check.ts";
import { filesHolding } from "./secret-search.ts";
import type { PodSketch } from "./trial.ts";

const IDLE_POD: PodSketch = {
  needs: [],
  spec: { terminationGracePeriodSeconds: 1, containers: [shell("app", idle("app"))] },
};

function knownUids(provider: Provider): string[] {
  const uids: string[] = [];
  provider.watch((snapshot) => uids.push(...reportsIn(snapshot).map(({ uid }) => uid)))();
  return uids;
}

export const PROVIDER_CHECKS: readonly Check[] = [
  {
    name: "create-again",
    rule: "a pod that is created many times runs once, and never again after it is forgotten",
    run: (trial) => {
      const app = shell("app", [countRuns("app"), "sleep 2", 'wc -l <"$SHARED/app.runs"']);
      return trial.withPod("create-again", { needs: [], spec: { containers: [app] } }, async (pod) => {
        await Promise.all([trial.create(pod), trial.create(pod), trial.create(pod)]);
        await waitFor(pod, { containers: { app: { state: "begun" } } }, trial.timeoutMs);
        await trial.create(pod);
        const final = await waitFor(pod, "ended", trial.timeoutMs);
        await trial.create(pod);
        await sleep(1000);
        deepStrictEqual({ runs: await readLog(pod, { of: "app" }, trial.timeoutMs) }, { runs: ["1", ""] });
        deepStrictEqual([final.phase, pod.statuses.at(-1)?.containerStatuses], ["Succeeded", final.containerStatuses]);
        deepStrictEqual(brokenInvariants(pod.statuses, pod.input.pod.spec), []);

        await trial.provider.forget(pod.uid);
        await trial.provider.forget(pod.uid);
        deepStrictEqual(await trial.provider.create(pod.input), { outcome: "deleted" });
        ok(!knownUids(trial.provider).includes(pod.uid), "a forgotten pod is still listed");
        await rejects(pod.logs("app", {}, new AbortController().signal), { name: "ProviderError", kind: "not-found" });
      });
    },
  },
  {
    name: "delete-again",
    rule: "a pod that is deleted at once, and many times, ends once",
    run: (trial) =>
      trial.withPod("delete-again", IDLE_POD, async (pod) => {
        await trial.create(pod);
        await Promise.all([pod.delete(), pod.delete()]);
        const final = await waitFor(pod, "ended", trial.timeoutMs);
        await pod.delete(0);
        await pod.update({ annotations: { late: "ignored" } });
        deepStrictEqual(pod.statuses.at(-1)?.containerStatuses, final.containerStatuses);
        deepStrictEqual(brokenInvariants(pod.statuses, pod.input.pod.spec), []);
      }),
  },
  {
    name: "delete-first",
    rule: "a pod whose delete overtakes its create never runs",
    run: (trial) =>
      trial.withPod("delete-first", IDLE_POD, async (pod) => {
        await pod.delete();
        deepStrictEqual(await trial.provider.create(pod.input), { outcome: "deleted" });
        deepStrictEqual(pod.statuses, []);
      }),
  },
  {
    name: "secrets-removed",
    rule: "a Secret is gone from the state directory once its pod has ended, and is never logged or reported",
    run: (trial) => {
      const value = randomBytes(18).toString("hex");
      const spellings = [value, Buffer.from(value).toString("base64")];
      const canMount = trial.provider.capabilities.supports.includes("volumeMounts");
      const app = shell("app", `[ \${#KEY} = 36 ] ${canMount ? '&& [ "$(cat /keys/KEY)" = "$KEY" ]' : ""}`, {
        envFrom: [{ secretRef: { name: "keys" } }],
        volumeMounts: canMount ? [{ name: "keys", mountPath: "/keys" }] : [],
      });
      const spec = { containers: [app], volumes: canMount ? [{ name: "keys", secret: { secretName: "keys" } }] : [] };
      const sketch = { needs: [], spec, secrets: [secret("keys", { KEY: value })] };
      return trial.withPod("secrets-removed", sketch, async (pod) => {
        await trial.create(pod);
        deepStrictEqual((await waitFor(pod, "ended", trial.timeoutMs)).phase, "Succeeded");
        const holders = (): Promise<string[]> => filesHolding(trial.stateDir, spellings);
        await eventually(async () => (await holders()).length === 0, trial.timeoutMs / 2, 1000);
        deepStrictEqual({ filesWithTheSecret: await holders() }, { filesWithTheSecret: [] });
        const told = JSON.stringify([trial.logLines, pod.statuses, pod.events]);
        ok(!spellings.some((spelling) => told.includes(spelling)), "the Secret is in a log line, a status or an event");
      });
    },
  },
  {
    name: "privilege-refused",
    rule: "a privileged container is refused by name unless the config allows it",
    run: async (trial) => {
      const { settings, provider } = trial;
      if (settings.security.allowPrivileged && provider.capabilities.supports.includes("privileged"))
        return "the config allows privileged containers";
      const app = shell("app", "true", { securityContext: { privileged: true } });
      return trial.withPod("privilege-refused", { needs: [], spec: { containers: [app] } }, async (pod) => {
        const result = await trial.provider.create(pod.input);
        match(JSON.stringify(result), /"refused".*spec\.containers\[0\]\.securityContext\.privileged/);
        ok(!knownUids(trial.provider).includes(pod.uid), "a refused pod is listed");
      });
    },
  },
  {
    name: "health-and-capacity",
    rule: "the backend is reachable, and no part of its capacity is zero",
    run: async ({ provider, timeoutMs }) => {
      await eventually(async () => (await provider.health()).reachable, timeoutMs, 500);
      deepStrictEqual(await provider.health(), { reachable: true });
      const empty = Object.entries(await provider.capacity()).filter(([, amount]) => !(Number.parseFloat(amount) > 0));
      deepStrictEqual(empty, []);
    },
  },
];
