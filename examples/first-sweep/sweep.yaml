# Estimates pi eight times, each with one line of input/samples.txt. See docs/tutorials/first-sweep.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
---
apiVersion: batch/v1
kind: Job
metadata: { name: pi }
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 2
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: estimate
          image: busybox:1.36
          workingDir: /data
          command:
            - sh
            - -ec
            - |
              sleep 3   # stands for real work
              mkdir -p results
              awk -v line=$((JOB_COMPLETION_INDEX + 1)) 'NR == line {
                srand(line)
                for (i = 0; i < $1; i++) { x = rand(); y = rand(); inside += x * x + y * y < 1 }
                print $1, "samples:", 4 * inside / $1
              }' input/samples.txt | tee results/$JOB_COMPLETION_INDEX.txt
          resources:
            requests: { cpu: 1, memory: 64Mi }
          volumeMounts: [{ name: data, mountPath: /data }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
