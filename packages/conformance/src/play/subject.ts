import type { Duplex } from "node:stream";
import type { PodEvent, PodStatus } from "@podferry/core";
import type { Change, LogOptions, SessionRequest } from "../scenarios/scenario.ts";
import type { Manifest } from "./manifest.ts";

export type SeenEvent = Pick<PodEvent, "type" | "reason" | "message" | "fieldPath">;

export interface SessionResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
}

/** A pod that has been created, whether on a provider, on a cluster or by a command. */
export interface Subject {
  readonly manifest: Manifest;
  readonly uid: string;
  /** All that has been reported so far, in order. Both grow in place. */
  readonly statuses: readonly PodStatus[];
  readonly events: readonly SeenEvent[];
  /** Whether details can still change after the final phase has been reported, as they do on a kubelet. */
  readonly amendsFinalStatus: boolean;
  update(change: Change): Promise<void>;
  delete(gracePeriodSeconds?: number): Promise<void>;
  logs(container: string, options: LogOptions, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  session(request: SessionRequest): Promise<SessionResult>;
  connect(port: number): Promise<Duplex>;
}
