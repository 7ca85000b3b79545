packages:
  - apps/*
  - packages/*
  - tooling/*

# It only joins declarations here, and never loads the compiler.
peerDependencyRules:
  allowedVersions:
    rolldown-plugin-dts>typescript: "7"
