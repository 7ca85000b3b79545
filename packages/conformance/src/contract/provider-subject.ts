import { text } from "node:stream/consumers";
import type { ConfigMap, PodInput, PodStatus, Provider, Secret } from "@podferry/core";
import { applyPodDefaults } from "@podferry/manifest";
import { reportsIn } from "@podferry/provider-kit";
import { imageAlias } from "../play/image-alias.ts";
import { inNamespace, type Manifest } from "../play/manifest.ts";
import type { SeenEvent, SessionResult, Subject } from "../play/subject.ts";
import type { Change, SessionRequest } from "../scenarios/scenario.ts";

function mergeByName<Item extends ConfigMap | Secret>(old: readonly Item[] = [], added: readonly Item[]): Item[] {
  return [...new Map([...old, ...added].map((item) => [item.metadata?.name, item])).values()];
}

/** What the API server would hold after the change. */
function changed({ pod, configMaps, secrets }: PodInput, change: Change): PodInput {
  const { namespace, annotations, generation = 1 } = pod.metadata;
  const { activeDeadlineSeconds, imageOf, openGate } = change;
  const changesSpec = activeDeadlineSeconds !== undefined || imageOf !== undefined;
  const containers = pod.spec.containers.map((container) =>
    container.name === imageOf ? { ...container, image: imageAlias(container.image ?? "") } : container,
  );
  return {
    pod: {
      ...pod,
      metadata: {
        ...pod.metadata,
        annotations: { ...annotations, ...change.annotations },
        generation: generation + Number(changesSpec),
      },
      spec: { ...pod.spec, containers, ...(activeDeadlineSeconds && { activeDeadlineSeconds }) },
      ...(openGate && { status: { ...pod.status, conditions: [{ type: openGate, status: "True" }] } }),
    },
    configMaps: mergeByName(configMaps, inNamespace("ConfigMap", namespace, change.configMaps)),
    secrets: mergeByName(secrets, inNamespace("Secret", namespace, change.secrets)),
  };
}

/** A pod on a provider. It is watched from the start, and created by whoever holds it. */
export class ProviderSubject implements Subject {
  readonly statuses: PodStatus[] = [];
  readonly events: SeenEvent[] = [];
  readonly amendsFinalStatus = false;
  readonly uid: string;
  input: PodInput;
  isForgotten = false;
  unwatch = (): void => {};

  constructor(
    private provider: Provider,
    readonly manifest: Manifest,
  ) {
    const { pod, configMaps, secrets } = manifest;
    this.input = { pod: applyPodDefaults(pod), configMaps, secrets };
    this.uid = this.input.pod.metadata.uid;
    this.moveTo(provider);
  }

  /** Carries on with the provider that has adopted the pod. */
  moveTo(provider: Provider): void {
    this.unwatch();
    this.provider = provider;
    this.unwatch = provider.watch((change) => {
      if (change.type === "event" && change.event.uid === this.uid) this.events.push(change.event);
      if (change.type === "forgotten" && change.uid === this.uid) this.isForgotten = true;
      for (const { uid, status } of reportsIn(change)) if (uid === this.uid) this.statuses.push(status);
    });
  }

  update(change: Change): Promise<void> {
    this.input = changed(this.input, change);
    return this.provider.update(this.input);
  }

  delete(gracePeriodSeconds?: number): Promise<void> {
    return this.provider.delete(this.uid, { gracePeriodSeconds });
  }

  logs: Subject["logs"] = (container, options, signal) =>
    this.provider.logs({ uid: this.uid, container, ...options }, signal);

  async session({ container, command, stdin, tty = false }: SessionRequest): Promise<SessionResult> {
    const target = { uid: this.uid, container };
    const options = { stdin: tty || stdin !== undefined, tty };
    const session = await (command
      ? this.provider.exec(target, command, options)
      : this.provider.attach(target, options));
    try {
      if (stdin !== undefined) session.stdin.write(stdin);
      if (stdin !== undefined && command) session.stdin.end();
      const exit = command ? session.exitCode : session.exitCode.catch(() => 0);
      const [stdout, stderr, exitCode] = await Promise.all([text(session.stdout), text(session.stderr), exit]);
      return { stdout, stderr, exitCode };
    } finally {
      session.close();
    }
  }

  connect: Subject["connect"] = (port) => this.provider.connect(this.uid, port);
}
