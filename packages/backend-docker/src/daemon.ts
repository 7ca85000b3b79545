import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { messageOf, ProviderError } from "@podferry/core";
import { untilAborted } from "@podferry/system/waiting";
import Docker from "dockerode";
import type { Endpoint } from "./endpoint.ts";

const PATIENCE_MS = 120_000;

/** The daemon answered, and said no. Any other failure leaves open what it did. */
export class DaemonRefusal extends Error {
  override readonly name = "DaemonRefusal";

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function refused(error: unknown, ...statuses: readonly number[]): error is DaemonRefusal {
  return error instanceof DaemonRefusal && (statuses.length === 0 || statuses.includes(error.status));
}

/** For `catch`: these answers mean that there is nothing to do. */
export function ignoring(...statuses: readonly number[]): (error: unknown) => undefined {
  return (error) => {
    if (refused(error, ...statuses)) return undefined;
    throw error;
  };
}

export class Daemon {
  readonly address: string;
  readonly #docker: Docker;

  constructor({ address, options }: Endpoint) {
    this.address = address;
    this.#docker = new Docker(options);
  }

  /** dockerode never settles if a reply is cut short, so each call has a time limit of its own. */
  async ask<T>(call: (docker: Docker, abortSignal: AbortSignal) => Promise<T>, limitMs = PATIENCE_MS): Promise<T> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new Error(`no answer in ${limitMs / 1000} s`)), limitMs);
    try {
      return await untilAborted(call(this.#docker, limit.signal), limit.signal);
    } catch (error) {
      throw this.#explain(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** A reply of any length or duration. dockerode's own `logs` and `wait` collect theirs, and miss a cut. */
  stream(method: "GET" | "POST", path: string, query: object, abortSignal: AbortSignal): Promise<IncomingMessage> {
    return this.#dial({ method, path: `${path}?`, options: { _query: query, _body: {} }, abortSignal });
  }

  /** Takes over the connection. dockerode's own `attach` sends a body, which can reach the container as input. */
  hijack(path: string, query: object): Promise<Duplex> {
    const request = {
      method: "POST",
      path: `${path}?`,
      options: { _query: query },
      hijack: true,
      file: Buffer.alloc(0),
    };
    return this.#dial(request);
  }

  #dial<Reply>(request: Parameters<Docker["modem"]["dial"]>[0]): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#docker.modem.dial({ ...request, isStream: true, statusCodes: { 200: true } }, (error, reply) =>
        error ? reject(this.#explain(error)) : resolve(reply as Reply),
      );
    });
  }

  #explain(error: unknown): Error {
    const message = messageOf(error);
    if (error instanceof Error && "statusCode" in error && typeof error.statusCode === "number") {
      return new DaemonRefusal(error.statusCode, message.replace(/^\(HTTP code \d+\) .*? - /, "").trim());
    }
    return new ProviderError("unavailable", `cannot reach Docker at ${this.address}: ${message}`, { cause: error });
  }
}
