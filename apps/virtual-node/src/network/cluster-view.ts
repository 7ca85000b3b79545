import { isIPv4 } from "node:net";
import type { ObjectMeta, Pod, Service } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { rangesOf, toAddress } from "@podferry/network/addresses";
import type { EndpointSlice, Labels, NetworkPolicy, Party } from "@podferry/network/policy";
import type { ApiClient } from "../api/client.ts";
import { slim } from "../api/list-watch.ts";
import { Mirror, type MirrorContext } from "../api/mirror.ts";
import { NODES } from "../api/paths.ts";
import { GATEWAY_LABEL } from "./gateway-pod.ts";

interface Node {
  readonly metadata: ObjectMeta;
  readonly spec: { readonly podCIDRs?: readonly string[] };
}

/** Short, since an address can pass from one pod to another. */
const POD_LOOKUP_MS = 3000;

/** Whole /16s, so that a new node or Service seldom changes what every pod has been told. */
function widened(cidr: string): string[] {
  const [address = "", bits = "32"] = cidr.split("/");
  const wide = Math.min(Number(bits), 16);
  return rangesOf(`${address}/${wide}`).map(([first]) => `${toAddress(first)}/${wide}`);
}

/** What the node needs to know of the cluster to route its pods' traffic. */
export class ClusterView {
  readonly #api: ApiClient;
  readonly #services: Mirror<Service>;
  readonly #slices: Mirror<EndpointSlice>;
  readonly #policies: Mirror<NetworkPolicy>;
  readonly #namespaces: Mirror<{ readonly metadata: ObjectMeta }, Labels>;
  readonly #nodes: Mirror<Node, true>;
  readonly #cidrs = new Set<string>();
  readonly #lookups = new Map<string, Promise<Pod | undefined>>();
  #wasLoaded = false;

  /** `onChange` is for what pods are told: the ranges, and the policies. */
  constructor(
    context: MirrorContext,
    private readonly onChange: () => void,
  ) {
    const keep = <Item>(item: Item): Item => item;
    const loaded = (): void => {
      if (this.isLoaded && !this.#wasLoaded) onChange();
      this.#wasLoaded = this.isLoaded;
    };
    const inUse = (cidrs: readonly string[]): readonly string[] => {
      this.noteInUse(...cidrs);
      return cidrs;
    };
    const nameOf = ({ namespace, name }: ObjectMeta): string => `${namespace}/${name}`;
    this.#api = context.api;
    this.#services = new Mirror<Service>(context, {
      path: "/api/v1/services",
      keysOf: ({ metadata, spec }) => [nameOf(metadata), ...inUse((spec.clusterIPs ?? []).filter((ip) => isIPv4(ip)))],
      keep,
      onChange: loaded,
    });
    this.#slices = new Mirror<EndpointSlice>(context, {
      path: "/apis/discovery.k8s.io/v1/endpointslices",
      keysOf: ({ metadata }) => [nameOf({ ...metadata, name: metadata.labels?.["kubernetes.io/service-name"] })],
      keep,
      onChange: loaded,
    });
    this.#policies = new Mirror<NetworkPolicy>(context, {
      path: "/apis/networking.k8s.io/v1/networkpolicies",
      keysOf: ({ metadata }) => [metadata.namespace ?? ""],
      keep,
      onChange,
    });
    this.#namespaces = new Mirror(context, {
      path: "/api/v1/namespaces",
      keysOf: ({ metadata }) => [metadata.name ?? ""],
      keep: ({ metadata }) => metadata.labels ?? {},
      onChange: loaded,
    });
    this.#nodes = new Mirror(context, {
      path: NODES,
      keysOf: ({ spec }) => inUse(spec.podCIDRs ?? []),
      keep: () => true,
      onChange: loaded,
    });
  }

  get isLoaded(): boolean {
    return [this.#services, this.#slices, this.#policies, this.#namespaces, this.#nodes].every(
      ({ isLoaded }) => isLoaded,
    );
  }

  get cidrs(): string[] {
    return [...this.#cidrs].sort();
  }

  get hasPolicies(): boolean {
    return this.#policies.keys().length > 0;
  }

  /** Not every network plugin gives Nodes a range, so the gateways' addresses count too. */
  noteInUse(...cidrs: readonly string[]): void {
    const { size } = this.#cidrs;
    for (const cidr of cidrs.flatMap(widened)) this.#cidrs.add(cidr);
    if (this.#cidrs.size > size) this.onChange();
  }

  /** By its cluster IP, or by NAMESPACE/NAME. */
  service(key: string): Service | undefined {
    return this.#services.under(key)[0];
  }

  slicesOf({ metadata }: Service): EndpointSlice[] {
    return this.#slices.under(`${metadata.namespace}/${metadata.name}`);
  }

  policiesOf(...pods: readonly (Pod | undefined)[]): NetworkPolicy[] {
    const namespaces = new Set(pods.flatMap((pod) => pod?.metadata.namespace ?? []));
    return [...namespaces].flatMap((namespace) => this.#policies.under(namespace));
  }

  partyOf(address: string, pod: Pod | undefined): Party {
    return { address, pod, namespaceLabels: pod && this.#namespaces.under(pod.metadata.namespace)[0] };
  }

  /** Asked for each address, since a watch on every pod of the cluster would cost far more. */
  podAt(address: string): Promise<Pod | undefined> {
    const known = this.#lookups.get(address);
    if (known) return known;
    const query = new URLSearchParams({ fieldSelector: `status.podIP=${address}`, resourceVersion: "0" });
    const lookup = this.#api.get<{ items: readonly Pod[] }>(`/api/v1/pods?${query}`).then(({ items }) => {
      const pods = items.filter(({ spec, status }) => !spec.hostNetwork && !isTerminal(status)).map(slim);
      // Another virtual node's pod shares its address with its gateway.
      return pods.find(({ metadata }) => !metadata.labels?.[GATEWAY_LABEL]) ?? pods[0];
    });
    this.#lookups.set(address, lookup);
    setTimeout(() => this.#lookups.delete(address), POD_LOOKUP_MS).unref();
    return lookup;
  }
}
