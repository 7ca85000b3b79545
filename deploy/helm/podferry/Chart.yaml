apiVersion: v2
name: podferry
description: A virtual node that runs pods on HTCondor, Slurm, Docker or a remote interLink site
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
