/** Requests to the kernel's routing, as rtnetlink(7) lays them out. Both of our architectures are little-endian. */
import type { Step } from "@podferry/launcher";

const MESSAGE = { newLink: 16, newAddress: 20, newRoute: 24 };
const FLAGS = { acknowledged: 0x5, create: 0x400 };
const LINK = { address: 1, name: 3, mtu: 4, info: 18, namespaceFd: 28 };
const LINK_INFO = { kind: 1, data: 2, peer: 1 };
const ROUTE = { device: 4, gateway: 5, source: 7 };
const [INET, UP, NO_ARP, ON_LINK] = [2, 0x1, 0x80, 0x4];

export const LOOPBACK = 1;

export interface Device {
  readonly index: number;
  readonly name: string;
}

function words(...values: readonly number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}

function attribute(type: number, ...parts: readonly Buffer[]): Buffer {
  const value = Buffer.concat(parts);
  return Buffer.concat([words((type << 16) | (4 + value.length)), value, Buffer.alloc(-value.length & 3)]);
}

function request(purpose: string, type: number, flags: number, ...parts: readonly Buffer[]): Step {
  const body = Buffer.concat(parts);
  const header = words(16 + body.length, ((flags | FLAGS.acknowledged) << 16) | type, 0, 0);
  return ["netlink", purpose, Buffer.concat([header, body]).toString("hex")];
}

const bytesOf = (address: string): Buffer => Buffer.from(address.split(".").map(Number));
const linkHeader = (index: number, flags: number): Buffer => words(0, index, flags, flags);

/** Both ends have one hardware address, so that neither needs ARP. */
function vethEnd({ index, name }: Device, mtu: number): Buffer[] {
  return [
    linkHeader(index, NO_ARP),
    attribute(LINK.name, Buffer.from(`${name}\0`)),
    attribute(LINK.address, Buffer.alloc(6, 0xee)),
    attribute(LINK.mtu, words(mtu)),
  ];
}

export function addVeth(here: Device, there: Device, namespaceFd: number, mtu: number): Step {
  const peer = attribute(LINK_INFO.peer, ...vethEnd(there, mtu), attribute(LINK.namespaceFd, words(namespaceFd)));
  const info = attribute(LINK.info, attribute(LINK_INFO.kind, Buffer.from("veth")), attribute(LINK_INFO.data, peer));
  return request("to make a veth pair", MESSAGE.newLink, FLAGS.create, ...vethEnd(here, mtu), info);
}

export function setUp(index: number): Step {
  return request("to set a link up", MESSAGE.newLink, 0, linkHeader(index, UP));
}

export function addAddress(index: number, address: string): Step {
  const header = [Buffer.from([INET, 32, 0, 0]), words(index)];
  const ends = [1, 2].map((type) => attribute(type, bytesOf(address)));
  return request("to add an address", MESSAGE.newAddress, FLAGS.create, ...header, ...ends);
}

function addRoute(kind: { table: number; scope: number; type: number }, ...rest: readonly Buffer[]): Step {
  const header = Buffer.from([INET, 0, 0, 0, kind.table, 3, kind.scope, kind.type]);
  return request("to add a route", MESSAGE.newRoute, FLAGS.create, header, ...rest);
}

export function addDefaultRoute(index: number, gateway: string, source: string): Step {
  const via = [attribute(ROUTE.gateway, bytesOf(gateway)), attribute(ROUTE.source, bytesOf(source))];
  return addRoute({ table: 254, scope: 0, type: 1 }, words(ON_LINK), attribute(ROUTE.device, words(index)), ...via);
}

/** `ip route add local default dev lo` */
export function makeAllLocal(): Step {
  return addRoute({ table: 255, scope: 254, type: 2 }, words(0), attribute(ROUTE.device, words(LOOPBACK)));
}
