export { stopHolder } from "./holder.ts";
export { ANY_ADDRESS, collide, type HostPort, hostPortsOf } from "./host-ports.ts";
export { HOLDER_SOCKET, holderSteps, namespaceSteps } from "./plan.ts";
export { seenFromPod } from "./routes.ts";
