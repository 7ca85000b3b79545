import { randomUUID } from "node:crypto";
import {
  DEFAULT_SETTINGS,
  type Pod,
  type PodSpec,
  type PodStatus,
  type Provider,
  SILENT_LOGGER,
  type WatchEvent,
} from "@podferry/core";
import { interlinkBackend } from "@podferry/interlink";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import { eventually } from "../eventually.ts";

/** Unless the spec says otherwise, it never restarts and has a grace period of 1 s. */
export function podOf(spec: PodSpec): Pod {
  const metadata = { name: "pod", uid: randomUUID() };
  return applyPodDefaults({ metadata, spec: { restartPolicy: "Never", terminationGracePeriodSeconds: 1, ...spec } });
}

/** The interlink backend, opened as a node would open it, and all that it has told since. */
export class SiteUser {
  readonly notices: WatchEvent[] = [];

  private constructor(readonly provider: Provider) {
    provider.watch((notice) => this.notices.push(notice));
  }

  static async open(stateDir: string, written: object): Promise<SiteUser> {
    const checked = await interlinkBackend.configSchema?.["~standard"].validate(written);
    if (checked === undefined || checked.issues) throw new Error(JSON.stringify(checked));
    const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
    return new SiteUser(await openBackend(interlinkBackend, checked.value, options));
  }

  statuses({ metadata }: Pod): PodStatus[] {
    const reports = this.notices.flatMap((each) =>
      each.type === "snapshot" ? each.pods : each.type === "status" ? each.pod : [],
    );
    return reports.filter(({ uid }) => uid === metadata.uid).map(({ status }) => status);
  }

  events({ metadata }: Pod): string[] {
    return this.notices.flatMap((each) =>
      each.type === "event" && each.event.uid === metadata.uid ? each.event.reason : [],
    );
  }

  reach(pod: Pod, phase: string): Promise<PodStatus> {
    return eventually(
      phase,
      () => {
        const status = this.statuses(pod).at(-1);
        if (status?.phase !== phase) throw new Error(JSON.stringify(status));
        return status;
      },
      60_000,
    );
  }
}
