import { loadConfig } from "../config/load.ts";
import { CommandError } from "../exit.ts";
import { formatTable } from "../print/table.ts";
import { note, print } from "../print/terminal.ts";
import { Claims, runScript } from "../runs/claims.ts";
import { type FindOptions, Runs } from "../runs/find.ts";

export async function listClaims({ config: file, namespace = "default" }: FindOptions): Promise<void> {
  const config = await loadConfig(file);
  const configured = Object.keys(config.settings.volumes.claims).flatMap((key) =>
    key.startsWith(`${namespace}/`) ? key.slice(namespace.length + 1) : [],
  );
  await Claims.with(config, namespace, async (claims) => {
    const own = await runScript(claims.host.exec, "list the claims", '[ ! -d "$1" ] || ls "$1"', [claims.ownDir]);
    const names = [...new Set([...configured, ...own.split("\n").filter(Boolean)])].sort();
    if (names.length === 0) note("nothing found");
    else
      print(
        formatTable(
          ["NAME", "PATH"],
          names.map((name) => [name, claims.pathOf(name)]),
        ),
      );
  });
}

/** Only those that podferry has made, and that no pod may still write to. */
export async function deleteClaims(names: readonly string[], options: FindOptions): Promise<void> {
  const { config: file, namespace = "default" } = options;
  const live = await Runs.with({ config: file }, async (runs) =>
    (await runs.all()).filter(({ state }) => !state.run.hasEnded),
  );
  await Claims.with(await loadConfig(file), namespace, async (claims) => {
    for (const name of names) {
      const path = claims.pathOf(name);
      if (!claims.isOwn(name))
        throw new CommandError(`claim ${name} is the config's ${path}`, "remove that directory yourself");
      const user = live.find(({ state }) => Object.values(state.definition.claims).includes(path));
      if (user)
        throw new CommandError(`claim ${name} is in use by run ${user.dir.id}`, "wait for that, or delete it first");
      const script =
        '[ -d "$1" ] || { echo "there is no such claim" >&2; exit 1; }; chmod -R u+rwX "$1" 2>/dev/null; rm -rf "$1"';
      await runScript(claims.host.exec, `delete claim ${name}`, script, [path]);
      print(`persistentvolumeclaim "${name}" deleted\n`);
    }
  });
}
