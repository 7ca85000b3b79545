import { labAvailable, labLogin, startLab } from "@podferry/lab";
import { describe, test } from "vitest";
import { describeClusterNetwork } from "../test/support/cluster-network.ts";
import { expectTwoPodsToMeet } from "../test/support/two-pods.ts";

const docker = async () => ({ type: "docker", host: (await startLab("docker"))("DOCKER_HOST") });

async function batch(type, more) {
  const lab = await startLab(type);
  return {
    type,
    ssh: labLogin(lab),
    workDir: `${lab("LAB_SSH_WORKDIR")}/network`,
    queryIntervalSeconds: 2,
    ...more?.(labLogin(lab)),
  };
}

/** With `refusing`, ssh fails at a forward as it does where the site forbids those. */
function byOpenSsh({ host, port, user, privateKeyFile, knownHostsFile }, refusing) {
  const guard = refusing ? ["sh", "-c", 'for word; do [ "$word" != -W ] || exit 255; done; exec "$@"', "sh"] : [];
  return {
    ssh: {
      command: [
        ...guard,
        "ssh",
        "-F",
        "none",
        "-p",
        `${port}`,
        "-i",
        privateKeyFile,
        "-o",
        `UserKnownHostsFile=${knownHostsFile}`,
        `${user}@${host}`,
      ],
    },
  };
}

const BACKENDS = [
  ["Docker", "docker", docker],
  ["HTCondor, through OpenSSH", "htcondor", () => batch("htcondor", (login) => byOpenSsh(login, false))],
  ["Slurm without TCP forwarding", "slurm", () => batch("slurm", (login) => byOpenSsh(login, true))],
];

for (const [title, service, backendOf] of BACKENDS) {
  describe.runIf(labAvailable(`the network on ${title}`, "kubelet", "images", service))(title, () => {
    describeClusterNetwork(title, async () => ({ config: { backend: await backendOf() } }));
    test("examples/two-pods.yaml", async (context) => expectTwoPodsToMeet(context, await backendOf()));
  });
}
