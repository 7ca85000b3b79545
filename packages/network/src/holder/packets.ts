import { toAddress, toNumber } from "../addresses.ts";

const [IP_HEADER_BYTES, UDP_HEADER_BYTES] = [20, 8];
const HEADER_BYTES = IP_HEADER_BYTES + UDP_HEADER_BYTES;
export const MAX_DATAGRAM_BYTES = 65_535 - HEADER_BYTES;

/** A connection or a stream of datagrams. `address` and `port` are its far end. */
export interface Flow {
  readonly address: string;
  readonly port: number;
  readonly podPort: number;
}

/** Of a TCP or UDP packet from the pod, which the holder has found to be whole. */
export function flowOf(packet: Buffer): Flow {
  const ports = (packet.readUInt8(0) & 15) * 4;
  const address = toAddress(packet.readUInt32BE(16));
  return { address, podPort: packet.readUInt16BE(ports), port: packet.readUInt16BE(ports + 2) };
}

export const packetBytes = (start: Buffer): number => Math.max(start.readUInt16BE(2), HEADER_BYTES);
export const dataOf = (packet: Buffer): Buffer => packet.subarray(HEADER_BYTES);

/** Without checksums: the kernel fills in that of IP, and that of UDP is optional. */
export function packetToPod(podIp: string, { address, port, podPort }: Flow, data: Buffer): Buffer {
  const header = Buffer.from([0x45, 0, 0, 0, 0, 0, 0, 0, 64, 17, ...Array<number>(HEADER_BYTES - 10).fill(0)]);
  header.writeUInt16BE(HEADER_BYTES + data.length, 2);
  header.writeUInt32BE(toNumber(address), 12);
  header.writeUInt32BE(toNumber(podIp), 16);
  header.writeUInt16BE(port, 20);
  header.writeUInt16BE(podPort, 22);
  header.writeUInt16BE(UDP_HEADER_BYTES + data.length, 24);
  return Buffer.concat([header, data]);
}
