export const NODES = "/api/v1/nodes";
export const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

export function pathIn(namespace: string, resource: string, name?: string): string {
  const collection = `/api/v1/namespaces/${encodeURIComponent(namespace)}/${resource}`;
  return name === undefined ? collection : `${collection}/${encodeURIComponent(name)}`;
}
