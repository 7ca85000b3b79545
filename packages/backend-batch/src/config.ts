import { imageKeys } from "@podferry/images/config-schema";
import { z } from "zod";
import { checkPresets } from "./request/check-presets.ts";
import { checkTeams } from "./request/check-teams.ts";

const line = z.string().regex(/^[^\0\r\n]+$/, "must be one line of text, and not empty");

// Schedulers give their own meaning to %, $, quotes, commas and spaces in a path, and offer no way to escape them all.
const sitePath = z
  .string()
  .regex(/^(\/[\w.+@=-]+)+\/?$/, "must be an absolute path of letters, digits and . _ + @ = -")
  .transform((path) => path.replace(/\/$/, ""));

const login = {
  host: line.describe("Host name or address."),
  port: z.int().min(1).max(65535).default(22).describe("TCP port."),
  user: line.describe("The account to log in to."),
  privateKeyFile: line.optional().describe("Private key, read at each connection. Without it, the SSH agent is asked."),
  passphraseFile: line.optional().describe("A file that holds the private key's passphrase."),
  agentSocket: line
    .optional()
    .describe("The SSH agent's socket. Default: SSH_AUTH_SOCK, if there is no privateKeyFile."),
  knownHostsFile: line.optional().describe("Trusted host keys, in OpenSSH's format. Default: ~/.ssh/known_hosts."),
};

export const KEEP_ALIVE_SECONDS = 15;

const ssh = z
  .strictObject({
    ...login,
    host: line
      .regex(/^[^-\s]\S*$/, "must be a host's name")
      .optional()
      .describe("Host name or address. Alone, it is for the system's ssh, and may be an alias of ~/.ssh/config."),
    port: login.port.unwrap().optional().describe("TCP port. Default: 22."),
    user: login.user.optional(),
    jump: z.strictObject(login).optional().describe("A host to connect through."),
    command: z
      .array(line)
      .min(1)
      .optional()
      .describe("The system's OpenSSH client with its options and destination, such as [ssh, login], instead of host."),
    maxSessions: z.int().min(2).default(10).describe("Sessions open at once. A lower limit of the server is learned."),
    keepAliveSeconds: z
      .number()
      .positive()
      .default(KEEP_ALIVE_SECONDS)
      .describe("Three missed keep-alives end a connection."),
  })
  .superRefine((value, context) => {
    const complain = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    const given = [...Object.keys(login), "jump"].filter((key) => Reflect.get(value, key) !== undefined);
    if (value.command)
      for (const key of given) complain(key, "has no effect with ssh.command: give it to that command");
    else if (value.host === undefined) complain("host", "is required, unless ssh.command is set");
    else if (value.user === undefined && given.length > 1) complain("user", `is required with ${given[1]}`);
  });

const preset = {
  cpus: z.int().positive().optional().describe("CPUs for a pod that requests none."),
  memoryMiB: z.int().positive().optional().describe("Memory for a pod that requests none."),
  gpus: z.int().nonnegative().optional().describe("GPUs for a pod that requests none."),
  timeLimitSeconds: z.int().positive().optional().describe("Time limit for a pod without activeDeadlineSeconds."),
  partition: line.optional().describe("Slurm's partition. HTCondor has none."),
  account: line.optional().describe("Slurm's account, or HTCondor's accounting group."),
  directives: z
    .array(line)
    .optional()
    .describe("More sbatch options, such as --qos=long, or submit commands, such as priority = 5."),
};

const pool = z.strictObject({
  ...preset,
  cpus: z.int().positive().describe("CPUs of each job, for its pods to share."),
  memoryMiB: z.int().positive().describe("Memory of each job, for its pods to share."),
  gpus: z.int().nonnegative().default(0).describe("GPUs of each job, for its pods to share."),
  timeLimitSeconds: z.int().min(60).default(3600).describe("Time limit of each job."),
  maxJobs: z.int().positive().default(1).describe("Jobs at once, queued or running, of all namespaces together."),
  idleSeconds: z.number().nonnegative().default(120).describe("How long a job stays with no pod."),
});

const team = z.strictObject({
  namespaces: z
    .array(z.string().regex(/^[a-z0-9*-]+$/, "must be a namespace's name, in which * stands for any text"))
    .min(1)
    .describe("Names, in which * stands for any text. A namespace belongs to the first team that matches it."),
  job: z.strictObject(preset).prefault({}).describe("Over backend.job. Nothing overrides its account."),
  presets: z.array(line).default([]).describe("The presets that its pods may choose."),
  partitions: z.array(line).default([]).describe("The partitions that its pods may name, besides that of job."),
  pool: line.optional().describe("The pool for its pods that choose none."),
  pools: z.array(line).default([]).describe("Further pools that its pods may choose."),
  claims: z.array(line).optional().describe("The claims that its pods may mount. Default: all of a pod's namespace."),
  ssh: ssh.optional().describe("A login of its own, with the keys of backend.ssh. It needs a workDir."),
  workDir: sitePath.optional().describe("A directory of its own, for its jobs and images."),
});

/** What an annotation may do. `request/annotations.ts` says which annotations each one allows. */
export const ANNOTATION_GRANTS = [
  "preset",
  "partition",
  "account",
  "time-limit",
  "directives",
  "pre-exec",
  "image-root",
  "apptainer-options",
  "apptainer-mounts",
] as const;

const common = {
  ssh: ssh.optional().describe("How to reach the submit host. Left out, podferry is already on it."),
  workDir: sitePath.describe("A directory on the submit host for jobs, images and the job runner."),
  launcher: z
    .enum(["auto", "native", "apptainer", "bubblewrap", "plain"])
    .default("auto")
    .describe("How a job starts containers. auto runs their images: natively, else through Apptainer."),
  ...imageKeys,
  setup: z
    .string()
    .optional()
    .describe("Shell text, such as `module load nodejs`, run before Node, Apptainer or the scheduler is used."),
  nodePath: line
    .optional()
    .describe("The site's Node. Default: the one that `setup` gives, or else ours, uploaded once."),
  apptainer: z
    .strictObject({
      path: line.default("apptainer").describe("The Apptainer or SingularityCE command at the site."),
      imageDir: sitePath
        .optional()
        .describe("Where pulled images are kept, under every launcher. Default: images in workDir."),
      architecture: line.optional().describe("Of the compute nodes, such as arm64. Default: the submit host's."),
      maxConcurrentPulls: z.int().positive().default(2).describe("Images pulled and converted at once."),
      insecureRegistries: z
        .array(line)
        .default([])
        .describe("Registries, as HOST or HOST:PORT, that may speak plain HTTP. One on loopback always may."),
    })
    .prefault({}),
  queryIntervalSeconds: z.number().positive().default(30).describe("Time between scheduler queries."),
  maxSubmitsPerSecond: z.number().positive().default(10).describe("The highest rate of job submissions."),
  maxQueuedJobs: z.int().positive().default(1000).describe("Jobs at the scheduler at once. Further pods stay Pending."),
  submitTimeoutSeconds: z
    .number()
    .positive()
    .default(300)
    .describe("How long to look for the job of a submit that got no answer, before its pod fails."),
  startTimeoutSeconds: z
    .number()
    .positive()
    .default(300)
    .describe("How long a running job waits for a volume or object that its pod lacks, before the pod fails."),
  scratchDir: sitePath
    .optional()
    .describe("A local directory on the compute nodes for volumes. Default: HTCondor's scratch directory, or TMPDIR."),
  hostDirectories: z
    .array(sitePath)
    .default([])
    .describe("Directories of the compute nodes, such as /cvmfs, that every container sees read-only."),
  reachIn: z
    .boolean()
    .default(true)
    .describe("Whether the site allows srun --overlap or condor_ssh_to_job, for exec, attach and port-forward."),
  overheadMemoryMiB: z
    .int()
    .nonnegative()
    .optional()
    .describe(
      "Added to a job's memory, for the job runner. Default: 128, and 16 for each container that runs at once.",
    ),
  job: z.strictObject(preset).prefault({}).describe("What every job asks for, unless its preset or its pod says more."),
  presets: z
    .record(line, z.strictObject(preset))
    .default({})
    .describe("Named requests that a pod chooses by annotation."),
  pools: z
    .record(
      z.string().regex(/^(?!none$)\w[\w-]{0,62}$/, "must be a name of letters, digits, _ and -, but not none"),
      pool,
    )
    .default({})
    .describe("Jobs that stay and run pod after pod. A pod chooses one by annotation."),
  teams: z
    .array(team)
    .min(1)
    .optional()
    .describe("What each namespace may use. With it, a namespace in no team is refused."),
  gangTimeoutSeconds: z
    .number()
    .positive()
    .default(600)
    .describe("How long a gang waits for its next member, before those that have come fail."),
  listsAllMachines: z
    .boolean()
    .default(true)
    .describe("Whether the scheduler lists every machine that jobs can get. False for flocking or glideins."),
  allowedAnnotations: z
    .array(z.enum(ANNOTATION_GRANTS))
    .default(["preset"])
    .describe("What a pod's annotations may set. A pod with any other job annotation is refused."),
};

export const slurmConfigSchema = z
  .strictObject({
    ...common,
    cluster: z
      .string()
      .regex(/^(?!all$)\w[\w.-]*$/i, "must be the name of one cluster")
      .optional()
      .describe("The one cluster to use, as for --clusters. Default: the submit host's, or any of its federation."),
  })
  .superRefine(checkPresets("slurm"))
  .superRefine(checkTeams);

export const htcondorConfigSchema = z
  .strictObject({
    ...common,
    sharedFileSystem: z.boolean().default(false).describe("Whether the compute nodes see workDir."),
    chirp: z
      .boolean()
      .default(true)
      .describe("Whether jobs may use chirp. Without it or a shared file system, results arrive when the job ends."),
    remote: z
      .strictObject({
        schedd: line.describe("The schedd's name."),
        pool: line.optional().describe("The collector, as HOST:PORT."),
        tokenFile: line.optional().describe("A bearer token on podferry's own machine, read again for each call."),
      })
      .optional()
      .describe("Submit with spooling to a remote schedd, such as an HTCondor-CE."),
  })
  .superRefine(checkPresets("htcondor"))
  .superRefine(checkTeams)
  .superRefine(({ pools, sharedFileSystem, remote, chirp }, context) => {
    if (Object.keys(pools).length === 0 || sharedFileSystem || (chirp && !remote)) return;
    const message = "needs a shared file system or chirp, and no remote schedd, to send a running job its pods";
    context.addIssue({ code: "custom", path: ["pools"], message });
  });

export type SlurmConfig = z.output<typeof slurmConfigSchema>;
export type HtcondorConfig = z.output<typeof htcondorConfigSchema>;
/** The keys that both backends have. */
export type BatchConfig = Omit<SlurmConfig, "cluster">;
export type SshConfig = z.output<typeof ssh>;
export type SshLogin = NonNullable<SshConfig["jump"]>;
export type Preset = BatchConfig["job"];
export type AnnotationGrant = (typeof ANNOTATION_GRANTS)[number];
export type Pool = z.output<typeof pool>;
export type Team = z.output<typeof team>;
