import type { ContainerStatus, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { allContainerStatuses } from "@podferry/core/status";
import { summarize } from "./summary.ts";

export const POD_HEADER = ["NAME", "READY", "STATUS", "RESTARTS", "AGE"];

export function formatAge(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const pair = (large: string, small: number, unit: string): string =>
    small === 0 ? large : `${large}${small}${unit}`;
  if (minutes < 2) return `${seconds}s`;
  if (minutes < 10) return pair(`${minutes}m`, seconds % 60, "s");
  if (hours < 3) return `${minutes}m`;
  if (hours < 8) return pair(`${hours}h`, minutes % 60, "m");
  return hours < 48 ? `${hours}h` : pair(`${Math.floor(hours / 24)}d`, hours % 24, "h");
}

export function formatRow(cells: readonly string[], widths: readonly number[]): string {
  const padded = cells.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return `${padded.join("   ").trimEnd()}\n`;
}

export function widthsOf(header: readonly string[], rows: readonly (readonly string[])[]): number[] {
  return header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), title.length),
  );
}

export function formatTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = widthsOf(header, rows);
  return [header, ...rows].map((row) => formatRow(row, widths)).join("");
}

export function podRow(pod: Pod, ageMs: number): readonly string[] {
  const { ready, status, restarts } = summarize(pod);
  return [pod.metadata.name, ready, status, String(restarts), formatAge(ageMs)];
}

/** Init containers first, each kind in the order of the file. */
export function containerStatuses(pod: Pod): readonly ContainerStatus[] {
  const byName = new Map(allContainerStatuses(pod.status ?? {}).map((status) => [status.name, status]));
  return containersOf(pod).flatMap(({ container }) => byName.get(container.name) ?? []);
}

export function formatFinalTables(pod: Pod, ageMs: number): string {
  const roles = new Map(containersOf(pod).map(({ container, role }) => [container.name, role]));
  const containers = containerStatuses(pod).map(({ name, state, restartCount }) => {
    const reason = state?.terminated?.reason ?? state?.waiting?.reason ?? "";
    return [name, roles.get(name) ?? "", reason, String(state?.terminated?.exitCode ?? "-"), String(restartCount)];
  });
  const containerTable = formatTable(["CONTAINER", "ROLE", "STATUS", "EXIT CODE", "RESTARTS"], containers);
  return `${containerTable}\n${formatTable(POD_HEADER, [podRow(pod, ageMs)])}`;
}
