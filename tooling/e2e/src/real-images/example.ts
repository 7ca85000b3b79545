import { readFileSync } from "node:fs";
import { FINAL_STATUS, logsOf, PORT, REGISTRY, type Scenario, SECOND_PORT } from "@podferry/conformance/internal";
import { type Container, DEFAULT_SETTINGS, type Settings } from "@podferry/core";
import { rewriteImage } from "@podferry/core/image-reference";
import { parse } from "yaml";

const text = readFileSync(new URL("../../../../examples/databases.yaml", import.meta.url), "utf8");

export const databasesExample: Scenario = {
  rule: "examples/databases.yaml: an app queries PostgreSQL and Redis in sidecars, which an init container seeded",
  needs: ["images", "sidecars", "probes", "volumeMounts"],
  spec: parse(text.replaceAll("25432", String(PORT)).replaceAll("26379", String(SECOND_PORT))).spec,
  steps: [FINAL_STATUS, ...logsOf("seed", "app")],
};

/** The config's `images` section, which maps the example's public names to the lab's images. */
export function publicNamesIn(registry: string): Settings["images"] {
  const names = {
    "busybox:1.36": "busybox:1.36",
    "postgres:15": "lab/postgres:1",
    "redis:7": "lab/redis:1",
    "python:3.12-slim": "lab/python:1",
  };
  return {
    rewrite: Object.entries(names).map(([from, to]) => ({
      from: `docker.io/library/${from}`,
      to: `${registry}/${to}`,
    })),
  };
}

/** A kubelet has no `images.rewrite`, so its pod gets the lab's names. */
export function withLabNames({ spec, ...scenario }: Scenario): Scenario {
  const settings = { ...DEFAULT_SETTINGS, images: publicNamesIn(REGISTRY) };
  const rename = (container: Container): Container => ({
    ...container,
    image: rewriteImage(container.image ?? "", settings),
    imagePullPolicy: "Always",
  });
  const [initContainers, containers] = [spec.initContainers?.map(rename), spec.containers.map(rename)];
  return { ...scenario, spec: { ...spec, initContainers, containers } };
}
