# Four Open MPI ranks in one Slurm job, wired up by the site's PMIx: no mpirun, no sshd and no host file.
# hostNetwork gives them the site's fabric, and takes security.allowHostNamespaces.
# Name an image that has Open MPI and mpi4py, put your virtual node's name in the nodeSelector, and then:
#   kubectl apply -f examples/all-reduce-mpi.yaml
#   kubectl logs -f job/mpi
# Each pod prints:
#   4 ranks summed 10
apiVersion: batch/v1
kind: Job
metadata: { name: mpi }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # When one member fails the others are stopped, which should not count as three more failures.
  podFailurePolicy:
    rules: [{ action: Ignore, onPodConditions: [{ type: DisruptionTarget }] }]
  template:
    metadata:
      annotations: { batch.podferry.io/gang: mpi }
    spec:
      nodeSelector: { kubernetes.io/hostname: virtual-node }
      tolerations: [{ key: virtual-node.interlink/no-schedule, operator: Exists }]
      restartPolicy: Never
      hostNetwork: true
      containers:
        - name: rank
          image: registry.example.org/mpi4py:1
          resources: { requests: { cpu: "1", memory: 512Mi } }
          command:
            - python
            - -c
            - |
              from mpi4py import MPI
              world = MPI.COMM_WORLD
              print(world.size, "ranks summed", world.allreduce(world.rank + 1))
