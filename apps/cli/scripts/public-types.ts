import { build, type Plugin } from "rolldown";
import { dts } from "rolldown-plugin-dts";

/** The dts plugin takes no export conditions, so it would find a workspace's source. */
const workspaces: Plugin = {
  name: "workspaces",
  resolveId: {
    order: "pre",
    filter: { id: /^@podferry\// },
    async handler(id, importer) {
      const script = await this.resolve(id, importer?.replace(/\.d\.ts$/, ".js"));
      return script?.id.replace(/\.js$/, ".d.ts");
    },
  },
};

/** Joins the compiler's declarations, since an installed podferry has neither workspaces nor client-node. */
export async function bundleTypes(modules: readonly string[]): Promise<void> {
  await build({
    input: modules.map((name) => `lib/public/${name}.d.ts`),
    external: /^node:/,
    resolve: { conditionNames: ["compiled"] },
    plugins: [workspaces, dts({ dtsInput: true, tsconfig: false })],
    checks: { bundlerTimings: false },
    output: { dir: "dist/public" },
  });
}
