import type { Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";

export interface HostPort {
  /** The port's, in the pod. */
  readonly field: string;
  readonly protocol: string;
  readonly address: string;
  readonly port: number;
  readonly podPort: number;
}

export const ANY_ADDRESS = "0.0.0.0";

export function hostPortsOf(pod: Pod): HostPort[] {
  return containersOf(pod).flatMap(({ container, field }) =>
    (container.ports ?? []).flatMap(({ hostIP, hostPort, containerPort, protocol = "TCP" }, index) =>
      hostPort
        ? {
            field: `${field}.ports[${index}]`,
            protocol,
            address: hostIP || ANY_ADDRESS,
            port: hostPort,
            podPort: containerPort,
          }
        : [],
    ),
  );
}

export function collide(a: HostPort, b: HostPort): boolean {
  const overlap = a.address === b.address || [a.address, b.address].includes(ANY_ADDRESS);
  return a.port === b.port && a.protocol === b.protocol && overlap;
}
