# Twenty pods, four at a time, each with its own index. It uses the host's sh, so it needs no registry.
#   podferry run examples/sweep.yaml
apiVersion: batch/v1
kind: Job
metadata: { name: sweep }
spec:
  completionMode: Indexed
  completions: 20
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    metadata:
      annotations: { podferry.io/host-programs: "true" }
    spec:
      restartPolicy: Never
      containers:
        - name: square
          image: busybox:1.36
          command: [sh, -c, 'echo "$JOB_COMPLETION_INDEX squared is $((JOB_COMPLETION_INDEX * JOB_COMPLETION_INDEX))"']
