import { publicBusybox, startLab } from "@podferry/lab";
import { Cluster } from "./cluster.ts";
import { freePort } from "./listening.ts";
import { podferryImage } from "./podferry-image.ts";
import { TestNode, type TestNodeOptions } from "./test-node.ts";

/** A node beside the lab's kubelet whose pods are on the cluster's network. Its gateways run in its own namespace. */
export async function prepareNetworkedNode({ config, ...options }: TestNodeOptions = {}): Promise<TestNode> {
  const [lab, images, image] = await Promise.all([startLab("kubelet"), startLab("images"), podferryImage()]);
  const node = await TestNode.prepare({ cluster: await Cluster.start("kubelet"), ...options });
  // Gateways dial one port, also after the daemon's restart.
  const listen = `${lab("LAB_HOST_IP")}:${await freePort()}`;
  const network = { image, namespace: node.namespace, listen, address: listen };
  await node.writeConfig({ images: publicBusybox(images), ...config, node: { network } });
  return node;
}
