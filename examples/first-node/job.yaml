# An ordinary Job. Only the selector and the toleration send it to the virtual node.
apiVersion: batch/v1
kind: Job
metadata: { name: countdown }
spec:
  backoffLimit: 0
  template:
    spec:
      nodeSelector: { kubernetes.io/hostname: slurm-site }
      tolerations: [{ key: virtual-node.interlink/no-schedule, operator: Exists }]
      restartPolicy: Never
      containers:
        - name: count
          image: busybox:1.36
          command: [sh, -c, 'for left in $(seq 20 -1 1); do echo "$left"; sleep 1; done; echo done']
          resources:
            requests: { cpu: 1, memory: 64Mi }
