# A Dask scheduler on one of the cluster's own nodes, with workers that are batch jobs. It needs the pod network,
# which the Helm chart turns on. Put your virtual node's name in the workers' nodeSelector, and then:
#   kubectl apply -f examples/dask.yaml
#   kubectl logs -f job/dask-sum
# It prints:
#   2 workers computed 333283335000
apiVersion: v1
kind: Service
metadata: { name: dask-scheduler }
spec:
  selector: { app: dask-scheduler }
  ports: [{ name: dask, port: 8786 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: dask-scheduler }
spec:
  selector: { matchLabels: { app: dask-scheduler } }
  template:
    metadata: { labels: { app: dask-scheduler } }
    spec:
      # Dask would read the Service's variable DASK_SCHEDULER_PORT as a setting.
      enableServiceLinks: false
      containers:
        - name: scheduler
          image: ghcr.io/dask/dask:2025.7.0
          command: [dask, scheduler, --no-dashboard]
          readinessProbe: { tcpSocket: { port: 8786 }, periodSeconds: 2 }
---
# Each worker listens on a port of its own choice, where the scheduler and the other workers reach it.
apiVersion: apps/v1
kind: Deployment
metadata: { name: dask-workers }
spec:
  replicas: 2
  selector: { matchLabels: { app: dask-worker } }
  template:
    metadata: { labels: { app: dask-worker } }
    spec:
      nodeSelector: { kubernetes.io/hostname: virtual-node }
      tolerations: [{ key: virtual-node.interlink/no-schedule, operator: Exists }]
      enableServiceLinks: false
      containers:
        - name: worker
          image: ghcr.io/dask/dask:2025.7.0
          command: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --no-dashboard]
          resources: { requests: { cpu: "1", memory: 1Gi } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: dask-sum }
spec:
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      containers:
        - name: client
          image: ghcr.io/dask/dask:2025.7.0
          command:
            - python
            - -c
            - |
              from distributed import Client
              client = Client("tcp://dask-scheduler:8786", timeout=600)
              client.wait_for_workers(2)
              workers = list(client.nthreads())
              def squares(first):
                  return sum(n * n for n in range(first, first + 100))
              parts = [client.submit(squares, 100 * i, workers=workers[i % 2]) for i in range(100)]
              print(len(workers), "workers computed", client.submit(sum, parts).result())
