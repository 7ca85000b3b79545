import { isIP, isIPv4 } from "node:net";
import { parseQuantity } from "@podferry/core/spec";
import { splitHostPort } from "@podferry/system/host-port";
import * as z from "zod";

const DNS_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const KEY = /^([a-z0-9][-a-z0-9.]{0,252}\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;

const key = z.string().regex(KEY, "must be a Kubernetes key, such as example.org/site");
const value = z.string().regex(VALUE, "must be at most 63 letters, digits, '-', '_' and '.'");
const file = z.string().min(1);
const hostPort = z
  .string()
  .refine((text) => splitHostPort(text) !== undefined, "must be HOST:PORT, such as 10.0.0.5:6443 or [::1]:6443");
const quantity = z
  .union([z.string(), z.number()])
  .refine((amount) => parseQuantity(String(amount)) >= 0, "must be a quantity, such as 64, 500m or 4Ti");

const taint = z.strictObject({
  key,
  value: value.optional(),
  effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]),
});

const tls = z
  .strictObject({
    certFile: file.optional().describe("The serving certificate, in PEM. A changed file is picked up."),
    keyFile: file.optional().describe("Its private key."),
    csr: z
      .strictObject({
        signerName: z.string().min(1).default("kubernetes.io/kubelet-serving"),
        expirationSeconds: z.int().min(600).optional(),
      })
      .optional()
      .describe("Get and renew the certificate by CertificateSigningRequest. Someone must approve each request."),
    clientCaFile: file.optional().describe("Signs callers' client certificates. Default: the cluster's client CA."),
  })
  .refine((it) => (it.certFile === undefined) === (it.keyFile === undefined), "needs both certFile and keyFile")
  .refine((it) => it.certFile === undefined || it.csr === undefined, "takes certFile or csr, not both");

const cidr = z.cidrv4("must be an IPv4 range, such as 10.244.0.0/16");

const network = z.strictObject({
  image: z.string().min(1).describe("podferry's own image, for the gateway pods."),
  namespace: z
    .string()
    .regex(DNS_NAME, "must be a namespace's name")
    .default("podferry")
    .describe("Where the gateway pods run."),
  listen: hostPort.default("0.0.0.0:10251").describe("Where the daemon listens for its gateways."),
  address: hostPort
    .optional()
    .describe("HOST:PORT at which gateways reach that. Default: the node's address, and listen's port."),
  spares: z
    .int()
    .min(0)
    .default(2)
    .describe("How many gateways are kept ready. As many again may be held by queued pods."),
  cidrs: z
    .array(cidr)
    .min(1)
    .optional()
    .describe("The ranges of the cluster's pods and Services. Default: the /16 around each that is in use."),
  nameserver: z
    .string()
    .refine((text) => isIPv4(text), "must be an IPv4 address")
    .optional()
    .describe(
      "The cluster's DNS. Default: the daemon's own if it is in the cluster, else the Service kube-system/kube-dns.",
    ),
  domain: z
    .string()
    .regex(DNS_NAME, "must be a DNS name")
    .optional()
    .describe("The cluster's domain. Default: the daemon's own, else cluster.local."),
  podSpec: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("Fields for the gateway pods' spec, such as nodeSelector or imagePullSecrets."),
});

export const nodeConfigSchema = z.strictObject({
  name: z
    .string()
    .max(63)
    .regex(DNS_NAME, "must be a DNS name: lower-case letters, digits, '-' and '.'")
    .default("virtual-node")
    .describe("The Node's name."),
  kubeconfig: file.optional().describe("Default: KUBECONFIG, then the pod's service account, then ~/.kube/config."),
  listen: hostPort.default("0.0.0.0:10250").describe("Where the kubelet API listens."),
  address: z
    .string()
    .refine((text) => isIP(text) !== 0, "must be an IP address")
    .optional()
    .describe("Where the API server reaches this node. Default: listen's address, or else the one that reaches it."),
  apiAddressForPods: hostPort
    .optional()
    .describe("HOST:PORT at which pods reach the API server. Default: the cluster IP of the kubernetes Service."),
  network: network.optional().describe("Puts pods on the cluster's network. The Helm chart sets it."),
  capacity: z
    .record(key, quantity)
    .default({})
    .describe(
      "Overrides what the backend reports, by resource, such as nvidia.com/gpu. Where neither says: 1000 cpu, 4Ti memory, 10000 pods.",
    ),
  labels: z.record(key, value).default({}).describe("Added to the Node's built-in labels."),
  taints: z
    .array(taint)
    .default([{ key: "virtual-node.interlink/no-schedule", value: "true", effect: "NoSchedule" }])
    .describe("Only pods that tolerate these are scheduled here."),
  tls: tls.prefault({}).describe("The kubelet API's certificate. Default: self-signed."),
});

export type NodeConfig = z.output<typeof nodeConfigSchema>;
export type NetworkConfig = z.output<typeof network>;
