import { createHmac, timingSafeEqual } from "node:crypto";
import type { Protocol } from "@podferry/core";

export function derivedKey(key: string, purpose: string): string {
  return createHmac("sha256", key).update(purpose).digest("hex").slice(0, 32);
}

/** One pod's leave to connect to one port of another. */
export interface Grant {
  readonly uid: string;
  readonly from: string;
  readonly port: number;
  readonly protocol: Protocol;
}

/** The caller sends the ticket. The proof comes back, and shows that no stranger has taken the port. */
export function ticketFor(
  key: string,
  { uid, from, port, protocol }: Grant,
): { readonly ticket: string; readonly proof: string } {
  const grant = [uid, from, port, protocol].join(":");
  return { ticket: `${grant}:${derivedKey(key, `ticket ${grant}`)}`, proof: derivedKey(key, `proof ${grant}`) };
}

export function readTicket(key: string, text: string): (Grant & { readonly proof: string }) | undefined {
  const [uid = "", from = "", port, protocol] = text.split(":");
  const grant = { uid, from, port: Number(port), protocol: protocol === "UDP" ? "UDP" : "TCP" } as const;
  const { ticket, proof } = ticketFor(key, grant);
  const [wanted, given] = [Buffer.from(ticket), Buffer.from(text)];
  return wanted.length === given.length && timingSafeEqual(wanted, given) ? { ...grant, proof } : undefined;
}
