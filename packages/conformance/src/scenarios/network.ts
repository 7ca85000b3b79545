import { logsOf, probe, shell, toTheEnd, until } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const POD_IP = [{ name: "POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } }];
const fetch = (host: string, port: number): string =>
  `busybox wget -Y off -qO- http://${host}:${port}/page 2>/dev/null`;

function serving(address: string): string[] {
  return [
    'echo hello >"$SHARED/page"',
    `busybox httpd -f -p ${address} -h "$SHARED" >/dev/null 2>&1 &`,
    "trap 'kill $!; exit 0' TERM; wait",
  ];
}

/** Each run has a namespace of its own. */
const PRINT_NAMES = [
  'names() { uname -n; echo "$HOSTNAME"; busybox hostname -f; grep "^$POD_IP[[:space:]]" /etc/hosts | tr "\\t" " " | cut -d" " -f2-; }',
  "names | sed 's/conformance-[0-9a-f]*/NAMESPACE/g'",
];

export const network: Scenarios = {
  "own-ports": {
    rule: "a pod has its own ports, 80 included, which probes and its containers reach at its address and its name",
    needs: ["podNetwork", "probes", "hostname"],
    spec: {
      containers: [
        shell("server", serving("80"), {
          ports: [{ containerPort: 80 }],
          readinessProbe: probe({ httpGet: { path: "/page", port: 80 } }),
        }),
        shell(
          "client",
          [
            until(fetch("127.0.0.1", 80)),
            fetch("$POD_IP", 80),
            fetch("$(uname -n)", 80),
            'busybox ip -o -4 address show eth0 | grep -c " $POD_IP/"',
            // The machine's sshd, if it has one, must not answer.
            `for host in 127.0.0.1 $POD_IP; do busybox nc $host 22 </dev/null 2>&1 | grep -o refused; done`,
          ],
          { env: POD_IP },
        ),
      ],
    },
    steps: [
      { see: "status", when: { containers: { server: { ready: true }, client: { state: "terminated" } } } },
      ...logsOf("client"),
    ],
  },
  "own-loopback": {
    rule: "a server on the loopback alone is out of reach at the pod's address",
    needs: ["podNetwork"],
    spec: {
      containers: [
        shell("server", serving("127.0.0.1:80")),
        shell("client", [until(fetch("localhost", 80)), `${fetch("$POD_IP", 80)} || echo unreachable`], {
          env: POD_IP,
        }),
      ],
    },
    steps: [
      { see: "status", when: { containers: { server: { ready: true }, client: { state: "terminated" } } } },
      ...logsOf("client"),
    ],
  },
  subdomain: {
    rule: "subdomain gives the pod a fully qualified name",
    needs: ["hostname", "podNetwork"],
    ...toTheEnd({ hostname: "first", subdomain: "crew", containers: [shell("app", PRINT_NAMES, { env: POD_IP })] }),
  },
  "hostname-as-fqdn": {
    rule: "setHostnameAsFQDN makes that the host name",
    needs: ["hostname", "podNetwork"],
    ...toTheEnd({
      hostname: "first",
      subdomain: "crew",
      setHostnameAsFQDN: true,
      containers: [shell("app", PRINT_NAMES, { env: POD_IP })],
    }),
  },
  "fqdn-too-long": {
    rule: "a pod whose fully qualified name is too long for a host name gets no sandbox",
    needs: ["hostname"],
    spec: { hostname: "a".repeat(40), subdomain: "crew", setHostnameAsFQDN: true, containers: [shell("app", "true")] },
    steps: [
      { see: "status", when: { event: "FailedCreatePodSandBox" }, phaseOnly: true },
      { see: "events", reasons: ["FailedCreatePodSandBox"], withoutMessages: true },
    ],
  },
};
