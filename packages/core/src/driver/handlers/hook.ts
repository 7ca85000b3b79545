import { errorCode } from "@podferry/system/files";
import { pause, withTimeLimit } from "@podferry/system/waiting";
import type { LifecycleHandler } from "../../contracts/index.ts";
import { runCommand } from "./command.ts";
import type { HttpGet } from "./http.ts";
import type { HandlerTarget } from "./target.ts";

async function httpHook(target: HandlerTarget, get: HttpGet, signal: AbortSignal): Promise<void> {
  const { httpCallOf, httpGet } = await import("./http.ts");
  const send = (action: HttpGet): Promise<unknown> =>
    httpGet(target, httpCallOf(target, action, "kube-lifecycle/1.34"), signal);
  try {
    await send(get);
  } catch (error) {
    const spokePlainHttp = errorCode(error) === "EPROTO" || errorCode(error)?.startsWith("ERR_SSL_");
    if (get.scheme !== "HTTPS" || !spokePlainHttp) throw error;
    await send({
      ...get,
      scheme: "HTTP",
      httpHeaders: get.httpHeaders?.filter(({ name }) => name.toLowerCase() !== "authorization"),
    });
  }
}

/** Whether the hook succeeded. Any HTTP response counts as success. */
export async function runHook(
  target: HandlerTarget,
  { exec, httpGet, sleep }: LifecycleHandler,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    if (exec) return (await runCommand(target, exec.command ?? [], signal)).exitCode === 0;
    if (httpGet) await withTimeLimit(Number.POSITIVE_INFINITY, signal, (limited) => httpHook(target, httpGet, limited));
    else if (sleep) await pause(sleep.seconds * 1000, signal);
    else return false;
    return true;
  } catch {
    return false;
  }
}
