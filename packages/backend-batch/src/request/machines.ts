/** What follows from the scheduler's list of machines. */
import type { MachineFacts, ResourceList } from "@podferry/core";
import type { Machine } from "../schedulers/scheduler.ts";
import type { JobRequest } from "./job-request.ts";

const AMD = /^(amd|mi\d|instinct|radeon)/i;
/** With these a job's size or place is not what its request says. */
const RESIZING = /^(--(cpus-|mem|gpus|tres|par)|--gres=.*gpu|(My\.)?request_?(cpus|memory|gpus))/i;

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

function gpusOf({ gpus }: Machine, isCounted: (kind: string) => boolean): number {
  return sum(Object.entries(gpus).map(([kind, count]) => (isCounted(kind) ? count : 0)));
}

function inPartitions(machines: readonly Machine[], names: readonly string[]): Machine[] {
  return machines.filter(({ partition = "" }) => names.includes(partition));
}

function distinct(machines: readonly Machine[]): Machine[] {
  return [...new Map(machines.map((machine) => [machine.name, machine])).values()];
}

/** `partitions` are those that jobs can name, with undefined for the default. Left out, they can name any. */
export function usable(machines: readonly Machine[], partitions?: readonly (string | undefined)[]): readonly Machine[] {
  if (!partitions) return machines;
  const names = partitions.flatMap((list) => list?.split(",") ?? []);
  // A site's submit plugin may send a job that names none anywhere.
  return partitions.includes(undefined) ? machines : inPartitions(machines, names);
}

/** Drained machines count: pods should queue for them, and not become unschedulable. */
export function capacityOf(machines: readonly Machine[]): ResourceList {
  const all = distinct(machines);
  const totals = {
    cpu: sum(all.map(({ cpus }) => cpus)),
    memory: sum(all.map(({ memoryMiB }) => memoryMiB)),
    "nvidia.com/gpu": sum(all.map((machine) => gpusOf(machine, (kind) => !AMD.test(kind)))),
    "amd.com/gpu": sum(all.map((machine) => gpusOf(machine, (kind) => AMD.test(kind)))),
  };
  const stated = Object.entries(totals).filter(([, amount]) => amount > 0);
  return Object.fromEntries(stated.map(([name, amount]) => [name, `${amount}${name === "memory" ? "Mi" : ""}`]));
}

export function factsOf(machines: readonly Machine[]): MachineFacts {
  const kinds = machines.flatMap(({ gpus }) => Object.keys(gpus));
  const partitions = [...new Set(machines.map(({ partition }) => partition))];
  const outages = partitions.flatMap((name) => {
    const own = machines.filter(({ partition }) => partition === name);
    const subject = name === undefined ? "the pool" : `partition ${name}`;
    return own.every(({ outage }) => outage) ? `${subject} ${own[0]?.outage}` : [];
  });
  return {
    gpuKinds: [...new Set(kinds)].filter((kind) => /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i.test(kind)).sort(),
    outages,
  };
}

/** Why the job could never start, if that is certain. */
export function misfitOf(request: JobRequest, all: readonly Machine[]): string | undefined {
  const { cpus, memoryMiB = 0, gpus, gpuKind, tasks = 1, partition } = request;
  const willing = all.filter(({ refusesGangs }) => !(refusesGangs && request.tasks));
  const machines = distinct(partition === undefined ? willing : inPartitions(willing, partition.split(",")));
  if (machines.length === 0 || request.directives.some((directive) => RESIZING.test(directive))) return undefined;
  const gpusOn = (machine: Machine): number => gpusOf(machine, (kind) => kind === (gpuKind ?? kind));
  // Slurm says 1 for a machine whose memory it does not count.
  const memoryOn = (machine: Machine): number => (machine.memoryMiB > 1 ? machine.memoryMiB : Number.POSITIVE_INFINITY);
  const places = machines.map((machine) =>
    Math.floor(Math.min(machine.cpus / cpus, memoryOn(machine) / memoryMiB, gpus ? gpusOn(machine) / gpus : tasks)),
  );
  if (sum(places) >= tasks) return undefined;
  const size = (c: number, m: number, g: number): string =>
    [`${c} CPUs`, m && `${m} MiB`, gpus && `${g} ${gpuKind ? `${gpuKind} ` : ""}GPUs`].filter(Boolean).join(", ");
  const most = (of: (machine: Machine) => number): number => machines.reduce((a, b) => Math.max(a, of(b)), 0);
  const where = partition === undefined ? "the site" : `partition ${partition}`;
  const need = `${tasks > 1 ? `${tasks} times ` : ""}${size(cpus, memoryMiB, gpus)}`;
  const largest = size(
    most((it) => it.cpus),
    most((it) => it.memoryMiB),
    most(gpusOn),
  );
  const has = tasks > 1 ? `room for ${sum(places)}` : `no such machine: the most on one are ${largest}`;
  return `the job would need ${need}, and ${where} has ${has}; request less`;
}
