import { isDeepStrictEqual } from "node:util";
import { type Logger, messageOf, type Pod } from "@podferry/core";
import type { HostPort } from "@podferry/system/host-port";
import type { ApiClient } from "../api/client.ts";
import { listWatch } from "../api/list-watch.ts";
import { apiServiceAt, type Service, serviceVariables } from "./service-env.ts";

type Variables = Readonly<Record<string, string>>;

function linkedNamespace({ metadata, spec }: Pod): string {
  return spec.enableServiceLinks === false ? "" : metadata.namespace;
}

/** The cluster's Services, as environment variables. Pods of one namespace share one record. */
export class ServiceLinks {
  loaded = false;
  private readonly byNamespace = new Map<string, Map<string, Variables>>();
  private readonly merged = new Map<string, Variables>();

  constructor(private readonly apiAddress: HostPort | undefined) {}

  /** `onChange` is told which pods may now have other variables. */
  watch(api: ApiClient, onChange: (affects: (pod: Pod) => boolean) => void, log: Logger, signal: AbortSignal): void {
    const update = (service: Service, variables: Variables): void => {
      const { namespace = "", name = "" } = service.metadata;
      if (isDeepStrictEqual(this.byNamespace.get(namespace)?.get(name) ?? {}, variables)) return;
      this.set(service, variables);
      const isApiService = namespace === "default" && name === "kubernetes";
      onChange((pod) => isApiService || linkedNamespace(pod) === namespace);
    };
    listWatch<Service>(
      api,
      { path: "/api/v1/services", fieldSelector: "" },
      {
        listed: (services) => {
          this.byNamespace.clear();
          this.merged.clear();
          for (const service of services) this.set(service, serviceVariables(service));
          this.loaded = true;
          onChange(() => true);
        },
        changed: (service) => update(service, serviceVariables(service)),
        deleted: (service) => update(service, {}),
        failed: (error) => log.warn({ error: messageOf(error) }, "cannot watch Services"),
      },
      signal,
    );
  }

  variablesFor(pod: Pod): Variables {
    const namespace = linkedNamespace(pod);
    let variables = this.merged.get(namespace);
    if (variables === undefined) {
      const linked = this.byNamespace.get(namespace)?.values() ?? [];
      const configured = this.apiAddress && serviceVariables(apiServiceAt(this.apiAddress));
      variables = Object.assign({}, this.byNamespace.get("default")?.get("kubernetes"), ...linked, configured);
      this.merged.set(namespace, variables as Variables);
    }
    return variables as Variables;
  }

  private set({ metadata: { namespace = "", name = "" } }: Service, variables: Variables): void {
    const services = this.byNamespace.get(namespace) ?? new Map<string, Variables>();
    if (Object.keys(variables).length > 0) services.set(name, variables);
    else services.delete(name);
    if (services.size > 0) this.byNamespace.set(namespace, services);
    else this.byNamespace.delete(namespace);
    this.merged.clear();
  }
}
