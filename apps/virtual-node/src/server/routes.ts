import { HttpError } from "@podferry/provider-kit/http-error";

export interface PodAddress {
  readonly namespace: string;
  readonly name: string;
  readonly uid?: string;
}

export type Route =
  | { readonly kind: "healthz" | "pods" | "summary" | "resourceMetrics" | "ownMetrics" }
  | { readonly kind: "logs"; readonly pod: PodAddress; readonly container: string }
  | { readonly kind: "exec" | "attach"; readonly pod: PodAddress; readonly container: string }
  | { readonly kind: "portForward"; readonly pod: PodAddress };

/** What a caller must be allowed to do to the Node. Any one of the subresources is enough. */
export interface Access {
  readonly verb: "get" | "create";
  readonly subresources: readonly string[];
}

const FIXED = new Map<string, Route>([
  ["/healthz", { kind: "healthz" }],
  ["/pods", { kind: "pods" }],
  ["/stats/summary", { kind: "summary" }],
  ["/metrics/resource", { kind: "resourceMetrics" }],
  ["/metrics", { kind: "ownMetrics" }],
]);

/** Names need no escapes, so none are decoded: an escaped name is simply not found. */
export function routeOf(path: string): Route {
  const fixed = FIXED.get(path.replace(/\/$/, ""));
  if (fixed) return fixed;
  const [, verb, namespace, name, ...rest] = path.split("/");
  const container = rest.at(-1);
  if (namespace && name) {
    if (verb === "containerLogs" && container && rest.length === 1) {
      return { kind: "logs", pod: { namespace, name }, container };
    }
    if ((verb === "exec" || verb === "attach") && container && rest.length <= 2) {
      return { kind: verb, pod: { namespace, name, uid: rest.at(-2) }, container };
    }
    if (verb === "portForward" && rest.length <= 1) return { kind: verb, pod: { namespace, name, uid: rest[0] } };
  }
  throw new HttpError(404, "404 page not found");
}

export function accessTo({ kind }: Route): Access {
  switch (kind) {
    case "healthz":
    case "pods":
      return { verb: "get", subresources: [kind, "proxy"] };
    case "summary":
      return { verb: "get", subresources: ["stats"] };
    case "resourceMetrics":
    case "ownMetrics":
      return { verb: "get", subresources: ["metrics"] };
    case "logs":
      return { verb: "get", subresources: ["proxy"] };
    // A WebSocket opens with GET, but leave to read must not be leave to run commands.
    case "exec":
    case "attach":
    case "portForward":
      return { verb: "create", subresources: ["proxy"] };
  }
}
