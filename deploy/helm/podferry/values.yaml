# The Node's name. Default: the release's name.
nodeName: ""

# podferry's config file. The chart sets stateDir, node.name, node.listen and where node.network's gateways run.
config:
  backend: {}
  node: {}

# A Secret of yours with the files that the config names, such as an SSH key. They appear in /etc/podferry/secrets.
existingSecret: ""

network:
  # Puts pods on the cluster's network, through a gateway pod for each that runs. config.node.network has its settings.
  enabled: true

rbac:
  # The only namespaces whose pods this node may run, and whose Secrets it may read. Empty means all.
  podNamespaces: []

daemon:
  # With false, only the service account and its roles are made, for a daemon outside the cluster.
  enabled: true
  # Built from deploy/Dockerfile, and pushed to a registry of yours.
  image: ""
  imagePullSecrets: []
  port: 10250
  resources:
    requests: { cpu: 100m, memory: 256Mi }
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  storage:
    size: 5Gi
    # Default: the cluster's default class.
    className: ""
