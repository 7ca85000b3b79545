import type { Container, Volume } from "@podferry/core";
import { type Field, quote } from "../field.ts";
import { nearest } from "../nearest.ts";
import { checkDownwardApi } from "./downward-api.ts";
import { descendingPath, dnsLabel, projectedPath, withoutBacksteps } from "./formats.ts";

type Projection = NonNullable<NonNullable<Volume["projected"]>["sources"]>[number];
type CheckPath = (path: string, field: Field) => void;

const HOST_PATH_TYPES = [
  "DirectoryOrCreate",
  "Directory",
  "FileOrCreate",
  "File",
  "Socket",
  "CharDevice",
  "BlockDevice",
];

function checkMode(mode: number | undefined, field: Field): void {
  if (mode === undefined || (mode >= 0 && mode <= 0o777)) return;
  field.fail(
    `${mode} is not a file mode between 0 and 0777`,
    "write octal with a leading 0, such as 0644 (420 in JSON)",
  );
}

const checkPath: CheckPath = (path, field) => field.required(path, projectedPath);

function checkFiles(
  source: Pick<Projection, "configMap" | "secret" | "downwardAPI">,
  field: Field,
  check: CheckPath,
): void {
  for (const kind of ["configMap", "secret"] as const) {
    field.at(kind, "items").each(source[kind]?.items, ({ key, path, mode }, item) => {
      item.at("key").required(key);
      check(path, item.at("path"));
      checkMode(mode, item.at("mode"));
    });
  }
  if (source.configMap) field.at("configMap", "name").required(source.configMap.name);
  field.at("downwardAPI", "items").each(source.downwardAPI?.items, (file, item) => {
    item.exactlyOne(file, ["fieldRef", "resourceFieldRef"]);
    checkDownwardApi(file, "volume", item);
    check(file.path, item.at("path"));
    checkMode(file.mode, item.at("mode"));
  });
}

function checkProjections(projections: readonly Projection[] | undefined, field: Field): void {
  const paths = new Map<string, Field>();
  field.each(projections, (projection, source) => {
    if (Object.keys(projection).length > 1) source.fail("has several sources", "make each a list item of its own");
    checkFiles(projection, source, (path, at) => {
      checkPath(path, at);
      at.unique(path, paths);
    });
    if (projection.secret) source.at("secret", "name").required(projection.secret.name);
    const token = projection.serviceAccountToken;
    if (token === undefined) return;
    checkPath(token.path, source.at("serviceAccountToken", "path"));
    source.at("serviceAccountToken", "expirationSeconds").between(token.expirationSeconds, 600, 2 ** 32);
  });
}

export function checkVolumes(volumes: readonly Volume[] | undefined, list: Field): void {
  const names = new Map<string, Field>();
  list.each(volumes, (volume, field) => {
    field.at("name").required(volume.name, dnsLabel);
    field.at("name").unique(volume.name, names);
    field.exactlyOne(
      volume,
      (Object.keys(volume) as (keyof Volume)[]).filter((key) => key !== "name"),
    );
    checkFiles(volume, field, checkPath);
    checkProjections(volume.projected?.sources, field.at("projected", "sources"));
    for (const kind of ["configMap", "secret", "downwardAPI", "projected"] as const) {
      checkMode(volume[kind]?.defaultMode, field.at(kind, "defaultMode"));
    }
    const { secret, emptyDir, hostPath, persistentVolumeClaim: claim } = volume;
    if (volume.image) field.at("image", "reference").required(volume.image.reference);
    if (secret) field.at("secret", "secretName").required(secret.secretName);
    if (claim) field.at("persistentVolumeClaim", "claimName").required(claim.claimName);
    if (emptyDir?.sizeLimit?.startsWith("-")) field.at("emptyDir", "sizeLimit").fail("must not be negative");
    if (hostPath) field.at("hostPath", "path").required(hostPath.path, withoutBacksteps);
    field.at("hostPath", "type").oneOf(hostPath?.type || undefined, HOST_PATH_TYPES);
  });
}

export function checkMounts(container: Container, volumeNames: ReadonlySet<string>, list: Field): void {
  const targets = new Map<string, Field>();
  list.each(container.volumeMounts, (mount, field) => {
    if (!volumeNames.has(mount.name)) {
      const guess = nearest(mount.name, [...volumeNames].slice(0, 100));
      const fix = guess === undefined ? "add it to spec.volumes" : `did you mean ${guess}?`;
      field.at("name").fail(`no volume is named ${quote(mount.name)}`, fix);
    }
    field.at("mountPath").required(mount.mountPath);
    field.at("mountPath").unique(mount.mountPath, targets);
    field.at("subPath").optional(mount.subPath, descendingPath);
    field.at("subPathExpr").optional(mount.subPathExpr, descendingPath);
    if (mount.subPath && mount.subPathExpr) field.at("subPathExpr").fail("cannot be used together with subPath");
    field.at("mountPropagation").oneOf(mount.mountPropagation, ["None", "HostToContainer", "Bidirectional"]);
    field.at("recursiveReadOnly").oneOf(mount.recursiveReadOnly, ["Disabled", "IfPossible", "Enabled"]);
  });
}
