import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** Answers in place of the site. It can also call `honestly`, to act and then spoil the reply. */
export type Fault = (response, honestly: () => unknown, body) => void;

/** An upstream plugin with the Slurm plugin's habits: it submits on every create, and answers for unknown pods. */
export async function upstreamSiteDouble(protocol: "plugin" | "api-server") {
  const site = {
    url: "",
    calls: [] as { method: string; path: string; body }[],
    /** The UID of each job that was submitted, once for each time. */
    submitted: [] as string[],
    /** Container states by pod UID and name. */
    states: new Map<string, Record<string, object>>(),
    faults: new Map<string, Fault>(),
    callsTo: (path: string) => site.calls.filter((call) => call.path === path),
    close: () => server.close().closeAllConnections(),
  };
  const routes = {
    "POST /create": ({ pod: { metadata, spec } }) => {
      site.submitted.push(metadata.uid);
      site.states.set(metadata.uid, Object.fromEntries(spec.containers.map(({ name }) => [name, { waiting: {} }])));
      return { PodUID: metadata.uid, PodJID: "42" };
    },
    "GET /status": (pods) =>
      pods.toReversed().map(({ metadata: { name, namespace, uid }, spec }) => ({
        name,
        namespace,
        UID: uid,
        JID: "",
        initContainers: null,
        containers: spec.containers.map((each) => ({
          name: each.name,
          state: site.states.get(uid)?.[each.name] ?? {},
        })),
      })),
    "GET /getLogs": ({ Opts }) => Opts,
    [protocol === "plugin" ? "POST /delete" : "DELETE /delete"]: ({ metadata }) => site.states.delete(metadata.uid),
    ...(protocol === "api-server" && { "POST /pinglink": () => ({ resources: { cpu: "64" } }) }),
  };
  const server = createServer(async (request, response) => {
    const call = { method: request.method, path: request.url, body: JSON.parse((await text(request)) || "null") };
    site.calls.push(call);
    const route = routes[`${call.method} ${call.path}`];
    const fault = site.faults.get(call.path);
    if (fault) fault(response, () => route(call.body), call.body);
    else if (route) response.end(JSON.stringify(route(call.body)));
    else response.writeHead(404).end("404 page not found");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}`;
  return site;
}
