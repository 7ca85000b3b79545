# Goes at the end of the config that podferry init wrote. See docs/tutorials/first-node.md.
stateDir: state
node:
  name: slurm-site
  listen: 0.0.0.0:10270
