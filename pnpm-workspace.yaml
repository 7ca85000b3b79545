packages:
  - apps/*
  - packages/*
  - tooling/*

# It only joins declarations here, and never loads the compiler.
peerDependencyRules:
  allowedVersions:
    rolldown-plugin-dts>typescript: "7"

# The test kit is built on packages whose own tests use it. They name it as a peer, which keeps it out of the build order.
ignoreWorkspaceCycles: true
