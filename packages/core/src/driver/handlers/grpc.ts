import { connect } from "node:http2";
import type { Duplex } from "node:stream";

const STATUSES = ["UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"];
const FRAME_HEADER_BYTES = 5;

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

/** A `HealthCheckRequest`, whose field 1 is the service's name, in gRPC's framing. */
function healthRequest(service: string): Buffer {
  const name = Buffer.from(service);
  const message = name.length === 0 ? name : Buffer.concat([Buffer.from([0x0a, ...varint(name.length)]), name]);
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** Calls `grpc.health.v1.Health/Check`, and gives the name of the status. */
export function checkHealth(socket: Duplex, service: string): Promise<string> {
  const session = connect("http://localhost", { createConnection: () => socket });
  return new Promise<string>((resolve, reject) => {
    session.on("error", reject);
    const stream = session.request({
      ":method": "POST",
      ":path": "/grpc.health.v1.Health/Check",
      "content-type": "application/grpc",
      "user-agent": "kube-probe/1.34",
      te: "trailers",
    });
    // An error's status comes in the headers, and a success's in the trailers.
    const metadata: Record<string, unknown> = {};
    let reply = Buffer.alloc(0);
    stream.on("response", (headers) => Object.assign(metadata, headers));
    stream.on("trailers", (trailers) => Object.assign(metadata, trailers));
    stream.on("data", (data: Buffer) => {
      reply = Buffer.concat([reply, data]).subarray(0, FRAME_HEADER_BYTES + 2);
    });
    stream.on("error", reject);
    stream.on("close", () => {
      const code = metadata["grpc-status"];
      if (code !== "0")
        reject(new Error(`health rpc probe failed: code ${code ?? "none"}: ${metadata["grpc-message"] ?? ""}`));
      else
        resolve(STATUSES[reply[FRAME_HEADER_BYTES] === 0x08 ? (reply[FRAME_HEADER_BYTES + 1] ?? 0) : 0] ?? "UNKNOWN");
    });
    stream.end(healthRequest(service));
  }).finally(() => session.destroy());
}
