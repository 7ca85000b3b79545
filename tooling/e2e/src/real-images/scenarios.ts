/**
 * Each real image at its job. They are played through `podferry run`, so they look only at statuses and logs, and at
 * nothing that a backend with a single real id could not give: no file's owner, and no denial.
 */
import {
  configMap,
  FINAL_STATUS,
  fromRegistry,
  logsOf,
  PORT,
  probe,
  type Scenarios,
  SECOND_PORT,
  shell,
  toTheEnd,
} from "@podferry/conformance/internal";
import type { Container, Probe } from "@podferry/core";
import { databasesExample } from "./example.ts";

type Extra = Partial<Container>;

const lab = (name: string): Extra => fromRegistry(`lab/${name}:1`);
const env = (values: Record<string, string | number>): Container["env"] =>
  Object.entries(values).map(([name, value]) => ({ name, value: String(value) }));
const exec = (...command: string[]): Probe => ({ exec: { command } });
const python = (...lines: string[]): string[] => ["python", "-c", lines.join("\n")];

/** A sidecar that runs the image's own entrypoint. */
function server(name: string, image: string, isUp: Probe, extra: Extra): Container {
  const startupProbe = probe({ ...isUp, failureThreshold: 300 });
  return { name, ...lab(image), restartPolicy: "Always", startupProbe, ...extra };
}

const POSTGRES_IS_UP = exec("pg_isready", "--host", "127.0.0.1", "--username", "postgres");
const POSTGRES_LOGIN = { POSTGRES_PASSWORD: "s3cret", POSTGRES_INITDB_ARGS: "--auth-host=scram-sha-256" };

export const REAL_SCENARIOS: Scenarios = {
  "real-python": {
    rule: "Python computes with NumPy, in several processes, and sees all of its files",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        {
          name: "app",
          ...lab("python"),
          args: python(
            "import glob, json, multiprocessing, os, numpy",
            "print(numpy.linalg.solve([[2, 0], [0, 4]], [2, 8]))",
            "with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))",
            "files = [name for meta in glob.glob('/opt/conda/conda-meta/*.json') for name in json.load(open(meta))['files']]",
            "print('many files:', len(files) > 15000)",
            "print('missing:', [f for f in files if not f.endswith('.pyc') and not os.path.lexists('/opt/conda/' + f)])",
          ),
        },
      ],
    }),
  },
  "real-postgres": {
    rule: "PostgreSQL makes and seeds its database, whether it starts as root in its VOLUME or as postgres in an emptyDir",
    needs: ["images", "sidecars", "probes", "volumeMounts", "runAsUser"],
    configMaps: [
      configMap("seed", {
        "1.sql": "CREATE TABLE notes (line text); COPY notes FROM PROGRAM 'echo server runs as $(id -un)';",
        "2.sh": `psql --dbname "$POSTGRES_DB" --command "INSERT INTO notes VALUES ('script runs as $(id -un)')"`,
      }),
    ],
    ...toTheEnd({
      volumes: [
        { name: "seed", configMap: { name: "seed" } },
        { name: "data", emptyDir: {} },
      ],
      initContainers: [
        server("as-root", "postgres", POSTGRES_IS_UP, {
          env: env({ ...POSTGRES_LOGIN, PGPORT: PORT, POSTGRES_DB: "shop" }),
          volumeMounts: [{ name: "seed", mountPath: "/docker-entrypoint-initdb.d" }],
        }),
        server("as-postgres", "postgres", POSTGRES_IS_UP, {
          env: env({ ...POSTGRES_LOGIN, PGPORT: SECOND_PORT, PGDATA: "/data/own" }),
          volumeMounts: [{ name: "data", mountPath: "/data" }],
          securityContext: { runAsUser: 999 },
        }),
      ],
      containers: [
        {
          name: "client",
          ...lab("python"),
          args: python(
            "import psycopg2",
            "def ask(port, database, query):",
            "    login = dict(host='127.0.0.1', user='postgres', password='s3cret')",
            "    cursor = psycopg2.connect(port=port, dbname=database, **login).cursor()",
            "    cursor.execute(query)",
            "    print(cursor.fetchall())",
            `ask(${PORT}, 'shop', 'SELECT line FROM notes ORDER BY line')`,
            `ask(${SECOND_PORT}, 'postgres', 'SHOW data_directory')`,
          ),
        },
      ],
    }),
  },
  "real-redis": {
    rule: "Redis drops its privileges, stays PID 1, and saves to its VOLUME",
    needs: ["images", "sidecars", "probes", "pidNamespace"],
    ...toTheEnd({
      initContainers: [
        server("redis", "redis", exec("redis-cli", "-p", `${PORT}`, "ping"), {
          args: ["--bind", "127.0.0.1", "--port", `${PORT}`],
        }),
      ],
      containers: [
        {
          name: "client",
          ...lab("python"),
          args: python(
            "import redis",
            `server = redis.Redis('127.0.0.1', ${PORT}, decode_responses=True)`,
            "print('count:', server.incrby('count', 3), 'saved:', server.save())",
            "print('directory:', server.config_get('dir')['dir'], 'pid:', server.info()['process_id'])",
          ),
        },
      ],
    }),
  },
  "real-nginx": {
    rule: "nginx serves a page from its workers, and logs through a link to /dev/stdout",
    needs: ["images", "sidecars", "probes"],
    spec: {
      initContainers: [server("nginx", "nginx", { tcpSocket: { port: PORT } }, { env: env({ NGINX_PORT: PORT }) })],
      containers: [
        {
          name: "client",
          ...lab("debian"),
          args: [
            "bash",
            "-c",
            `exec 3<>/dev/tcp/127.0.0.1/${PORT}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; tail -1 <&3`,
          ],
        },
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("client", "nginx")],
  },
  "real-static": {
    rule: "an image of one static binary, with no shell and no /etc, runs, is probed and is stopped",
    needs: ["images", "sidecars", "probes", "runAsUser"],
    spec: {
      initContainers: [server("waits", "static", exec("/hello"), { args: ["wait"] })],
      containers: [
        { name: "app", ...lab("static"), args: ["two words"], securityContext: { readOnlyRootFilesystem: true } },
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("app", "waits")],
  },
  "real-notebook": {
    rule: "a notebook image runs under tini as its own user, who can write at home, also when it is started as root",
    needs: ["images", "sidecars", "probes", "runAsUser", "pidNamespace"],
    ...toTheEnd({
      initContainers: [
        server("server", "notebook", { httpGet: { port: PORT } }, { env: env({ NOTEBOOK_PORT: PORT }) }),
      ],
      containers: [undefined, 0].map((runAsUser) => ({
        name: runAsUser === undefined ? "as-user" : "as-root",
        ...lab("notebook"),
        securityContext: { runAsUser },
        args: [
          "bash",
          "-ec",
          [
            'id -un; id -Gn; echo "$HOME"; pwd; cat /proc/1/comm',
            `python -c 'import numpy; numpy.save("result", numpy.arange(3)); print(numpy.load("result.npy"))'`,
            "printf '#!/bin/sh\\necho installed at home\\n' >~/.local/bin/tool; chmod +x ~/.local/bin/tool; tool",
          ].join("\n"),
        ],
      })),
    }),
  },
  "real-apt": {
    rule: "apt-get installs a package that adds a user and gives it files",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        shell(
          "app",
          [
            "(apt-get update && apt-get -y install lab-service) >/tmp/log 2>&1 || cat /tmp/log",
            "dpkg-query -Wf '${Package}: ${Status}\\n' hello lab-service",
            "hello; id lab-service; cat /var/lib/lab-service/made-by",
          ],
          lab("debian"),
        ),
      ],
    }),
  },
  databases: databasesExample,
};
