import { createHash } from "node:crypto";
import { isIPv4 } from "node:net";

/** IPv4 addresses as numbers, with both ends included. */
export type Range = readonly [first: number, last: number];

/** The other end of a pod's eth0. It is also what the pod sees of a caller on its machine's loopback. */
export const GATEWAY_ADDRESS = "169.254.1.1";
/** For pods that have no cluster address. It is set aside for benchmarks, so it hides no real host. */
export const PRIVATE_CIDR = "198.18.0.0/15";

export function toNumber(address: string): number {
  return address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
}

export function toAddress(value: number): string {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");
}

/** None for IPv6, which pods do not have. */
export function rangesOf(...cidrs: readonly string[]): Range[] {
  return cidrs.flatMap((cidr): Range[] => {
    const [address = "", bits = "32"] = cidr.split("/");
    const size = 2 ** (32 - Number(bits));
    const first = Math.floor(toNumber(address) / size) * size;
    return isIPv4(address) ? [[first, first + size - 1]] : [];
  });
}

export function isWithin(cidrs: readonly string[], address: string): boolean {
  const value = isIPv4(address) ? toNumber(address) : -1;
  return rangesOf(...cidrs).some(([first, last]) => value >= first && value <= last);
}

export function without(ranges: readonly Range[], holes: readonly Range[]): readonly Range[] {
  const cut = ([first, last]: Range, [from, to]: Range): Range[] => [
    [first, Math.min(last, from - 1)],
    [Math.max(first, to + 1), last],
  ];
  return holes.reduce(
    (left, hole) => left.flatMap((range) => cut(range, hole)).filter(([first, last]) => first <= last),
    ranges,
  );
}

export function privateAddressOf(podUid: string): string {
  const [high = 0, low = 0] = createHash("sha256").update(podUid).digest();
  return `198.18.${high}.${1 + (low % 254)}`;
}
