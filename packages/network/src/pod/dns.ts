/** A pod's one resolver: the cluster's names go to the cluster's DNS, and others to the site's first. */
import type { Duplex } from "node:stream";
import type { Protocol } from "@podferry/core";
import { ifPossible } from "@podferry/system/if-possible";
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";
import { dialUdp, onDatagrams, sendDatagram } from "../link/datagrams.ts";
import { dialTcp } from "../link/sockets.ts";

export const RCODE = { ok: 0, serverFailure: 2, noSuchName: 3 };
const ANSWER_MS = 1500;

export interface Resolvers {
  readonly domain: string;
  /** The site's. */
  readonly nameservers: readonly string[];
  dialCluster(protocol: Protocol): Promise<Duplex>;
}

const rcodeOf = (answer: Buffer | undefined): number | undefined =>
  answer?.[3] === undefined ? undefined : answer[3] & 15;

async function exchange(opening: Promise<Duplex>, query: Buffer): Promise<Buffer | undefined> {
  const stream = await opening.catch(() => undefined);
  if (!stream) return undefined;
  const timer = setTimeout(() => stream.destroy(), ANSWER_MS);
  const answer = new Promise<Buffer | undefined>((resolve) =>
    onDatagrams(
      stream.once("close", () => resolve(undefined)),
      resolve,
    ),
  );
  sendDatagram(stream, query);
  return answer.finally(() => {
    clearTimeout(timer);
    stream.destroy();
  });
}

async function askSite(nameservers: readonly string[], protocol: Protocol, query: Buffer): Promise<Buffer | undefined> {
  for (const host of nameservers) {
    const answer = await exchange(
      protocol === "UDP" ? dialUdp(host, 53) : dialTcp({ host, port: 53 }, ANSWER_MS),
      query,
    );
    if (rcodeOf(answer) === RCODE.ok || rcodeOf(answer) === RCODE.noSuchName) return answer;
  }
  return undefined;
}

/** Nothing for bytes that are no query. */
export async function resolve(resolvers: Resolvers, protocol: Protocol, query: Buffer): Promise<Buffer | undefined> {
  const { id, questions = [] } = ifPossible(() => decode(query)) ?? {};
  if (!questions[0]) return undefined;
  const failure = (rcode: number): Buffer | undefined =>
    ifPossible(() =>
      encode({ type: "response", id, questions, flags: RECURSION_DESIRED | RECURSION_AVAILABLE | rcode }),
    );
  const askCluster = (): Promise<Buffer | undefined> => exchange(resolvers.dialCluster(protocol), query);
  // Every name is first tried with the cluster's search domains, and after any other failure musl would give up.
  if (`.${questions[0].name.toLowerCase()}`.endsWith(`.${resolvers.domain}`))
    return (await askCluster()) ?? failure(RCODE.noSuchName);
  const ofSite = await askSite(resolvers.nameservers, protocol, query);
  if (rcodeOf(ofSite) === RCODE.ok) return ofSite;
  const ofCluster = await askCluster();
  return (rcodeOf(ofCluster) === RCODE.ok ? ofCluster : (ofSite ?? ofCluster)) ?? failure(RCODE.serverFailure);
}
