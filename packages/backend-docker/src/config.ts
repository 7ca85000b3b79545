import { z } from "zod";

const file = z.string().min(1);

export const configSchema = z.strictObject({
  host: z
    .string()
    .min(1)
    .optional()
    .describe("The daemon, as unix:///PATH or tcp://HOST:PORT. Default: DOCKER_HOST, then the usual socket."),
  tls: z
    .strictObject({
      caFile: file.describe("The authority that signed the daemon's certificate."),
      certFile: file.describe("The client certificate."),
      keyFile: file.describe("Its private key."),
    })
    .optional()
    .describe("Certificates for a tcp:// host. Default: those in DOCKER_CERT_PATH."),
  sandboxImage: z
    .string()
    .min(1)
    .default("busybox:1.36")
    .describe("A BusyBox image. It holds each pod's network and relays connections into it."),
  network: z
    .string()
    .regex(/^(?!(host|none)$)[a-zA-Z0-9][\w.-]*$/, "must name a network that gives each container an address")
    .default("bridge")
    .describe("The Docker network that pods join."),
  logs: z
    .strictObject({
      maxFileBytes: z.int().min(65_536).default(10_485_760).describe("The size at which a log file is rotated."),
      maxFiles: z.int().min(2).default(5).describe("How many files each container keeps."),
    })
    .prefault({})
    .describe("Rotation of container logs."),
  gpus: z
    .array(z.union([z.string().regex(/^[\w/:-]+$/), z.int().min(0)]))
    .default([])
    .describe("Indexes or UUIDs of the NVIDIA GPUs to hand out, each to one container at a time."),
});

export type DockerConfig = z.output<typeof configSchema>;
