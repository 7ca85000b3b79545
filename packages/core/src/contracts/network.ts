export type Protocol = "TCP" | "UDP";

/** A pod's place in the cluster's network. Addresses are IPv4. */
export interface ClusterNetwork {
  /** Missing until the pod has been given one. Its sandbox waits a minute for that. */
  readonly ip?: string;
  /** Secret. It authenticates the pod's link and its peers. */
  readonly key: string;
  /** Of the cluster's pods and Services. */
  readonly cidrs: readonly string[];
  readonly nameserver: string;
  readonly domain: string;
}

export interface EgressRule {
  readonly cidr: string;
  readonly except?: readonly string[];
  /** Missing for all. */
  readonly ports?: readonly { readonly protocol: Protocol; readonly first: number; readonly last: number }[];
}

export interface PodNetwork {
  readonly cluster?: ClusterNetwork;
  /** For a pod that is kept off the cluster's network: the ranges that it must not reach from its machine's place. */
  readonly refusedCidrs?: readonly string[];
  /** What NetworkPolicies leave open outside the cluster. Missing if none restricts the pod's egress. */
  readonly egress?: readonly EgressRule[];
}
