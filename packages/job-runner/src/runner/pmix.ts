/** Lets an MPI program in a container join the PMIx server that Slurm started for the job's step. */
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** In a client's first message: its security module, and the length of the user and group ids that follow. */
const CREDENTIAL = Buffer.from("native\0\0\0\0\x08", "latin1");
const SERVER = /tcp4:\/\/127\.0\.0\.1:(\d+)/;
/** Open MPI 4 knows by Slurm's own variables that it was started by srun. */
const PASSED =
  /^(PMIX_(NAMESPACE|RANK|HOSTNAME|VERSION|BFROP_BUFFER_TYPE|SERVER_URI\d*)|SLURM_(JOB_?ID|STEP_?ID|NODELIST|NODEID|PROCID|LOCALID|NTASKS|NNODES|STEP_NODELIST|STEP_NUM_TASKS|TASKS_PER_NODE))$/;

/** The server admits only the job's own ids, and inside a container those are others. */
export function withIds(hello: Buffer, uid: number, gid: number): Buffer {
  const at = hello.indexOf(CREDENTIAL);
  if (at < 0) return hello;
  const changed = Buffer.from(hello);
  Buffer.from(new Uint32Array([uid, gid]).buffer).copy(changed, at + CREDENTIAL.length);
  return changed;
}

function relay(client: Socket, port: number): void {
  const server = connect({ host: "127.0.0.1", port, noDelay: true }).on("error", () => client.destroy());
  client.on("error", () => server.destroy()).on("close", () => server.end());
  client.once("data", (hello) => {
    server.write(withIds(hello, process.getuid?.() ?? 0, process.getgid?.() ?? 0));
    client.pipe(server).pipe(client);
  });
}

/** The variables for the pod's containers. None where the step has no PMIx. */
export async function openPmix(step: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  const passed = Object.entries(step).flatMap(([name, value = ""]) =>
    PASSED.test(name) ? [[name, value] as const] : [],
  );
  const port = Number(SERVER.exec(passed.map(([, value]) => value).join(" "))?.[1]);
  if (!port) return {};
  const listener = createServer({ noDelay: true }, (client) => relay(client, port));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const own = `tcp4://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return {
    ...Object.fromEntries(passed.map(([name, value]) => [name, value.replace(SERVER, own)])),
    PMIX_SECURITY_MODE: "native",
    PMIX_MCA_psec: "native",
    // Members share no files and no memory, even on one machine.
    PMIX_GDS_MODULE: "hash",
    PMIX_MCA_gds: "hash",
    OMPI_MCA_btl: "^sm,vader,smcuda",
    OMPI_MCA_coll: "^sm,han,xhc",
    UCX_TLS: "^sm",
  };
}
