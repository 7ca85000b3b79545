/** The small images `cases/NAME:1` of the conformance suite. Their layers go on top of busybox. */
import { dynamicEcho } from "./host-libraries.ts";
import { directory, type Entry, file, hardLink, opaque, symlink, whiteout } from "./layer.ts";
import type { Image } from "./push.ts";

type Cases = Readonly<Record<string, Partial<Image>>>;

const APP = { uid: 1000, gid: 1000 };
const lines = (...texts: string[]): string => `${texts.join("\n")}\n`;
const script = (name: string, text: string): Entry => file(name, lines("#!/bin/sh", text), { mode: 0o755 });

const ACCOUNTS = [
  directory("etc"),
  file(
    "etc/passwd",
    lines(
      "root:x:0:0:root:/root:/bin/sh",
      "nobody:x:65534:65534:nobody:/home:/bin/false",
      "app:x:1000:1000::/home/app:/bin/sh",
      "guest:x:1001:100::/home/guest:/bin/sh",
    ),
  ),
  file(
    "etc/group",
    lines(
      "root:x:0:",
      "wheel:x:10:root",
      "audio:x:29:app,guest",
      "video:x:44:app",
      "staff:x:50:",
      "users:x:100:",
      "app:x:1000:",
      "nobody:x:65534:",
    ),
  ),
  directory("home"),
  directory("home/app", APP),
  file("home/app/.toolrc", "found\n", APP),
];

const asUser = (User: string, Env?: readonly string[]): Partial<Image> => ({
  layers: [ACCOUNTS],
  config: { User, Env },
});

const commands: Cases = {
  "entrypoint-and-cmd": { config: { Entrypoint: ["echo", "entrypoint"], Cmd: ["cmd", "$(NAME)", "$NAME"] } },
  "entrypoint-only": { config: { Entrypoint: ["echo", "entrypoint"] } },
  "cmd-only": { config: { Cmd: ["echo", "cmd"] } },
  "no-command": {},
  "own-path": {
    layers: [[directory("opt"), script("opt/tool", 'echo "$0 $PATH $KEPT $REPLACED"')]],
    config: { Cmd: ["tool"], Env: ["PATH=/opt:/bin", "KEPT=image", "REPLACED=image"] },
  },
  "image-env-evaluated": {
    config: { Env: ["PRICE=$HOME/x", "STAMP=$(echo hi)", "SHARE=\\\\host\\dir", "DOLLARS=a$$b"] },
  },
  "image-ld-preload": {
    layers: [dynamicEcho()],
    config: { Env: ["LD_LIBRARY_PATH=/opt/lib", "LD_PRELOAD=/opt/lib/libstdc++.so.6"] },
  },
  "workdir-missing": { config: { WorkingDir: "/not/yet/there" } },
  unrunnable: {
    layers: [
      [
        file("no-interpreter", lines("#!/bin/absent", "echo ran"), { mode: 0o755 }),
        file("no-format", lines("echo ran"), { mode: 0o755 }),
        file("not-executable", lines("#!/bin/sh", "echo ran")),
      ],
    ],
  },
  "stopsignal-name": { config: { StopSignal: "SIGQUIT" } },
  "stopsignal-short": { config: { StopSignal: "USR1" } },
  "stopsignal-number": { config: { StopSignal: "12" } },
  "stopsignal-realtime": { config: { StopSignal: "SIGRTMIN+3" } },
};

const users: Cases = {
  "image-user-home": asUser("app"),
  "user-none": { layers: [ACCOUNTS] },
  "user-number": asUser("1001"),
  "user-name-group": asUser("app:staff"),
  "user-ids": asUser("1000:50"),
  "user-unlisted-number": asUser("4242"),
  "user-unlisted-ids": asUser("4242:4343"),
  "user-unknown-name": asUser("ghost"),
  "user-own-home": asUser("app", ["HOME=/from/image"]),
  owners: {
    layers: [
      ACCOUNTS,
      [
        directory("owned", { uid: 1001, gid: 50 }),
        file("owned/by-root", "root's\n", { mode: 0o600 }),
        file("owned/by-app", "app's\n", { ...APP, mode: 0o600 }),
        file("owned/by-video", "video's\n", { gid: 44, mode: 0o640 }),
        directory("owned/private", { uid: 1001, gid: 100, mode: 0o700 }),
        file("owned/private/note", "guest's\n", { uid: 1001, gid: 100 }),
        directory("data", { ...APP, mode: 0o750 }),
        file("data/seed", "seed\n", { uid: 1000, gid: 44 }),
      ],
    ],
    config: { Volumes: { "/data": {} } },
  },
};

const files: Cases = {
  "image-tmp-hidden": {
    layers: [
      [
        directory("tmp", { mode: 0o1777 }),
        file("tmp/a", "a\n"),
        directory("var"),
        directory("var/tmp", { mode: 0o1777 }),
        file("var/tmp/b", "b\n"),
      ],
    ],
  },
  "image-volume-readonly": { layers: [[directory("data")]], config: { Volumes: { "/data": {} } } },
  "volume-content": {
    layers: [
      [
        directory("data", { mode: 0o775 }),
        file("data/seed", "seed\n", { mode: 0o640 }),
        directory("data/inner"),
        symlink("data/inner/link", "../seed"),
      ],
    ],
    config: { Volumes: { "/data": {}, "/absent": {} } },
  },
  modes: {
    layers: [
      [
        directory("modes"),
        ...[0o000, 0o400, 0o666, 0o755, 0o2755, 0o4755].map((mode) =>
          file(`modes/file-${mode.toString(8)}`, "text\n", { mode }),
        ),
        ...[0o555, 0o700, 0o1777, 0o2775].map((mode) => directory(`modes/directory-${mode.toString(8)}`, { mode })),
        file("modes/directory-555/inside", "inside\n"),
        { name: "modes/pipe", type: "fifo", mode: 0o640 },
        directory("links"),
        file("links/original", "shared\n"),
        hardLink("links/hard", "links/original"),
        symlink("links/relative", "original"),
        symlink("links/absolute", "/links/original"),
        symlink("links/dangling", "/nowhere"),
        symlink("links/upward", "../../../links/original"),
        directory("names"),
        file(`names/${"long-".repeat(40)}name`, "long\n"),
        file("names/größe with space", "odd\n"),
      ],
      [directory("modes"), directory("modes/directory-555", { mode: 0o555 }), file("modes/directory-555/later")],
    ],
  },
  "lower-hard-link": {
    layers: [
      [directory("links"), file("links/original", "shared\n")],
      [directory("links"), hardLink("links/hard", "links/original")],
    ],
  },
  whiteouts: {
    layers: [
      [
        ...["w", "w/gone", "w/gone/deep", "w/opaque", "w/opaque/deep", "w/again", "w/to-file"].map((name) =>
          directory(name),
        ),
        ...["kept", "removed", "replaced", "to-directory"].map((name) => file(`w/${name}`, "lower\n")),
        ...["gone/deep", "opaque", "opaque/deep", "again", "to-file"].map((name) => file(`w/${name}/old`, "lower\n")),
      ],
      [
        directory("w"),
        ...["w/removed", "w/gone", "w/again", "w/never-there"].map(whiteout),
        file("w/replaced", "middle\n"),
        file("w/to-file", "middle\n"),
        directory("w/to-directory"),
        file("w/to-directory/new", "middle\n"),
        directory("w/opaque"),
        // The marker hides what lower layers hold, wherever it comes in its own.
        file("w/opaque/before", "middle\n"),
        opaque("w/opaque"),
        file("w/opaque/after", "middle\n"),
      ],
      [directory("w"), directory("w/again"), file("w/again/new", "upper\n")],
    ],
  },
  "no-parents": {
    layers: [
      [directory("closed", { mode: 0o750 })],
      [file("tmp/a", "a\n"), file("closed/b", "b\n"), file("new/deep/c", "c\n")],
    ],
  },
  "linked-parent": {
    layers: [
      [
        directory("usr"),
        directory("usr/sbin"),
        script("usr/sbin/lower", "echo lower"),
        symlink("sbin", "usr/sbin"),
        script("sbin/same-layer", "echo same layer"),
      ],
      [script("sbin/upper", "echo upper")],
    ],
  },
};

export const CASES: Cases = { ...commands, ...users, ...files };
