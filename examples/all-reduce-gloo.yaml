# Four PyTorch processes in one Slurm job of several machines. It needs the pod network, which the Helm chart turns on.
# Put your virtual node's name in the nodeSelector, and then:
#   kubectl apply -f examples/all-reduce-gloo.yaml
#   kubectl logs -f job/gloo
# Each pod prints:
#   4 ranks summed 10
apiVersion: batch/v1
kind: Job
metadata: { name: gloo }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # When one member fails the others are stopped, which should not count as three more failures.
  podFailurePolicy:
    rules: [{ action: Ignore, onPodConditions: [{ type: DisruptionTarget }] }]
  template:
    metadata:
      annotations: { batch.podferry.io/gang: gloo }
    spec:
      nodeSelector: { kubernetes.io/hostname: virtual-node }
      tolerations: [{ key: virtual-node.interlink/no-schedule, operator: Exists }]
      restartPolicy: Never
      containers:
        - name: train
          image: pytorch/pytorch:2.8.0-cuda12.8-cudnn9-runtime
          resources: { requests: { cpu: "1", memory: 1Gi } }
          env:
            - { name: RANK, value: $(PODFERRY_GANG_RANK) }
            - { name: WORLD_SIZE, value: $(PODFERRY_GANG_SIZE) }
            - { name: MASTER_ADDR, value: $(PODFERRY_GANG_LEADER) }
            - { name: MASTER_PORT, value: "29500" }
          command:
            - python
            - -c
            - |
              import torch, torch.distributed as dist
              dist.init_process_group("gloo")
              total = torch.tensor([dist.get_rank() + 1])
              dist.all_reduce(total)
              print(dist.get_world_size(), "ranks summed", total.item())
              dist.barrier()
              dist.destroy_process_group()
