import { randomUUID } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { labAvailable, startLab } from "@podferry/lab";
import { beforeAll, describe, expect, test } from "vitest";
import { siteImages } from "../src/images/image-store.ts";
import { upload } from "../src/shell/upload.ts";
import { guardedRegistry, pushVariant } from "./support/guarded-registry.ts";
import { labSite } from "./support/lab-site.ts";

const { signal } = new AbortController();

describe.runIf(labAvailable("site images", "slurm", "images")).concurrent("site images", () => {
  let lab;
  beforeAll(async () => {
    lab = await startLab("images");
  });

  async function store({ onTestFinished }, { setup, ...apptainer } = {}) {
    const site = await labSite("slurm", {
      setup,
      apptainer: { insecureRegistries: [lab("LAB_REGISTRY")], ...apptainer },
    });
    onTestFinished(() => site.close());
    return { ...site, images: siteImages(site.shell, site.config) };
  }

  test("a private image is converted once for each digest, and its secret is kept nowhere", async (context) => {
    const credential = { username: "robot", password: `it's "$(id)" \\ é ${randomUUID()}` };
    const registry = await guardedRegistry(lab("LAB_REGISTRY"), credential);
    context.onTestFinished(registry.close);
    const { images, shell, config } = await store(context, { insecureRegistries: [registry.host] });
    const repository = `site-${randomUUID()}`;
    const name = `${registry.host}/${repository}`;
    const digest = await pushVariant(lab("LAB_REGISTRY"), repository, {
      User: "1000:5",
      Env: ["A=b"],
      Labels: { User: "0" },
    });

    expect(await images.inspect(name)).toBeUndefined();
    await expect(images.pull(name, undefined, signal)).rejects.toThrow(/cannot pull .*authentication required/);
    const info = await images.pull(name, credential, signal);
    expect(info).toMatchObject({ id: `${name}@${digest}`, user: "1000:5" });
    const path = await images.pathOf(info);
    expect(path).toMatch(new RegExp(`/images/a(md|rm)64/${digest.slice(7)}.sif$`));
    expect(String((await shell.run(`apptainer -q exec "$1" sh -c 'echo $A'`, { args: [path] })).stdout)).toBe("b\n");

    registry.layerPulls.length = 0;
    expect(await images.pull(name, credential, signal)).toEqual(info);
    expect(await images.pull(`${name}@${digest}`, credential, signal)).toEqual(info);
    expect(await siteImages(shell, config).inspect(name)).toEqual(info);
    expect(registry.layerPulls).toEqual([]);
    await expect(images.pull(`${name}@${digest}`, undefined, signal)).rejects.toThrow("authentication required");

    const moved = await pushVariant(lab("LAB_REGISTRY"), repository, {});
    expect(await images.pull(name, credential, signal)).toMatchObject({ id: `${name}@${moved}`, user: undefined });
    expect(await readdir(dirname(path))).toHaveLength(3);
    const search = await shell.run(`grep -rlF -f - "$1" "$HOME"`, {
      args: [config.workDir],
      stdin: credential.password,
    });
    expect(search.exitCode).toBe(1);
  });

  test("pulls take turns, and work where there is no curl", async (context) => {
    const { shell, config } = await store(context);
    const bin = `${config.workDir}/tools`;
    await upload(shell, `${bin}/curl`, "#!/bin/sh\nexit 127", { executable: true });
    const counting = `#!/bin/sh
      [ "$2" = pull ] || exec apptainer "$@"
      echo "in" >>${bin}/log; apptainer "$@"; echo "out" >>${bin}/log`;
    await upload(shell, `${bin}/counting`, counting, { executable: true });
    const apptainer = { ...config.apptainer, path: "counting", maxConcurrentPulls: 1 };
    const images = siteImages(shell, { ...config, apptainer, setup: `PATH=${bin}:$PATH` });
    const name = `${lab("LAB_REGISTRY")}/busybox:1.36`;
    const pulled = await Promise.all([1, 2].map(() => images.pull(name, undefined, signal)));
    expect(await readFile(`${bin}/log`, "utf8")).toBe("in\nout\nin\nout\n");
    expect(await readFile(await images.pathOf(pulled[1]))).toHaveLength(pulled[1].sizeBytes);

    const names = `${dirname(await images.pathOf(pulled[1]))}/names`;
    const record = `${names}/${(await readdir(names))[0]}`;
    await writeFile(record, "2 anything\n");
    await expect(images.pull(name, undefined, signal)).rejects.toThrow("newer podferry");
    expect(await readFile(record, "utf8")).toBe("2 anything\n");
  });

  test("a .sif or an unpacked directory is used in place, but never the account's own files", async (context) => {
    const { images, shell, config } = await store(context);
    for (const path of [lab("LAB_BUSYBOX_SIF"), lab("LAB_BUSYBOX_DIR")]) {
      expect(await images.pathOf(await images.pull(path, undefined, signal))).toBe(path);
    }
    await shell.run(`mkdir -p "$1/bin" && ln -s / "$1/link"`, { args: [config.workDir] });
    for (const path of ["/", "/home", config.workDir, `${config.workDir}/link`]) {
      await expect(images.inspect(path)).rejects.toThrow("the account's own files");
    }
    await expect(images.inspect("/etc")).rejects.toThrow("not an unpacked image");
    await expect(images.pull("/no/$(such).sif", undefined, signal)).rejects.toThrow("/no/$(such).sif does not exist");
  });
});
