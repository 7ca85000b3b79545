import { randomUUID } from "node:crypto";
import { busyboxLayer, pushImage } from "@podferry/lab";
import { lab } from "./available.ts";

/** Busybox with this config and these further layers. Returns its name. */
export async function pushBusybox(config, ...layers) {
  const image = { config, layers: [await busyboxLayer(lab("LAB_BUSYBOX_DIR")), ...layers] };
  return (await pushImage(lab("LAB_REGISTRY"), `local-${randomUUID()}:1`, image)).name;
}
