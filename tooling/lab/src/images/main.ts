/** For images.sh. Usage: main.ts cases REGISTRY BUSYBOX_DIRECTORY | real REGISTRY LAYERS_DIRECTORY */
import { busyboxLayer } from "./busybox-layer.ts";
import { CASES } from "./cases.ts";
import { pushImage } from "./push.ts";
import { realImages } from "./real.ts";

const [kind, registry = "", source = ""] = process.argv.slice(2);

if (kind === "real") {
  for (const [name, image] of Object.entries(realImages(source))) await pushImage(registry, `lab/${name}:1`, image);
} else {
  const busybox = await busyboxLayer(source);
  for (const [name, { layers = [], config }] of Object.entries(CASES)) {
    await pushImage(registry, `cases/${name}:1`, { layers: [busybox, ...layers], config });
  }
}
