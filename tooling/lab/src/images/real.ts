/** The images `lab/NAME:1`: the layers that real-images.sh built, then files of our own, and a config. */
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { directory, type Entry, file, type PackedLayer } from "./layer.ts";
import type { Image } from "./push.ts";

const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const CONDA_ENV = [`PATH=/opt/conda/bin:${PATH}`, "LANG=C.UTF-8"];

function ownFile(source: string, name: string, mode: number): Entry[] {
  const parts = posix.dirname(name).split("/");
  const content = readFileSync(new URL(`../../real-images/files/${source}`, import.meta.url));
  return [...parts.map((_, index) => directory(parts.slice(0, index + 1).join("/"))), file(name, content, { mode })];
}

const entrypoint = (image: string): Entry[] => ownFile(`${image}.sh`, "usr/local/bin/entrypoint.sh", 0o755);

export function realImages(layersDirectory: string): Readonly<Record<string, Image>> {
  const built = (name: string): PackedLayer => ({
    blob: readFileSync(join(layersDirectory, `${name}.tar.gz`)),
    diffId: `sha256:${readFileSync(join(layersDirectory, `${name}.sha256`), "utf8").trim()}`,
  });
  const [debian, conda] = [built("debian"), built("conda")];
  return {
    debian: { layers: [debian, built("repository")], config: { Cmd: ["bash"], Env: [`PATH=${PATH}`] } },
    python: { layers: [debian, conda], config: { Cmd: ["python3"], Env: CONDA_ENV } },
    dask: { layers: [debian, built("dask")], config: { Cmd: ["python3"], Env: CONDA_ENV } },
    "all-reduce": { layers: [debian, built("all-reduce")], config: { Cmd: ["python3"], Env: CONDA_ENV } },
    notebook: {
      layers: [debian, conda, built("notebook"), entrypoint("notebook")],
      config: {
        Entrypoint: ["tini", "-g", "--", "entrypoint.sh"],
        Cmd: ["sh", "-c", 'exec python -m http.server "$NOTEBOOK_PORT"'],
        Env: [...CONDA_ENV, "NOTEBOOK_PORT=8888"],
        User: "1000",
        WorkingDir: "/home/analyst/work",
      },
    },
    postgres: {
      layers: [debian, built("postgres"), entrypoint("postgres")],
      config: {
        Entrypoint: ["entrypoint.sh"],
        Cmd: ["postgres"],
        Env: [`PATH=${PATH}:/usr/lib/postgresql/15/bin`, "LANG=C.UTF-8", "PGDATA=/var/lib/postgresql/data"],
        Volumes: { "/var/lib/postgresql/data": {} },
        StopSignal: "SIGINT",
      },
    },
    redis: {
      layers: [debian, built("redis"), entrypoint("redis")],
      config: {
        Entrypoint: ["entrypoint.sh"],
        Cmd: ["redis-server"],
        Env: [`PATH=${PATH}`],
        Volumes: { "/data": {} },
        WorkingDir: "/data",
      },
    },
    nginx: {
      layers: [debian, built("nginx"), ownFile("nginx.conf", "etc/nginx/nginx.conf", 0o644), entrypoint("nginx")],
      config: {
        Entrypoint: ["entrypoint.sh"],
        Cmd: ["nginx", "-g", "daemon off;"],
        Env: [`PATH=${PATH}`, "NGINX_PORT=8080"],
        StopSignal: "SIGQUIT",
      },
    },
    static: { layers: [built("static")], config: { Entrypoint: ["/hello"], User: "65532" } },
  };
}
