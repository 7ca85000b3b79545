# Two pods of one `podferry run` find each other through a Service, with no cluster. The client prints:
#   hello from the server
apiVersion: v1
kind: Service
metadata: { name: greeter }
spec:
  selector: { app: greeter }
  ports: [{ port: 80 }]
---
apiVersion: v1
kind: Pod
metadata: { name: server, labels: { app: greeter } }
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: busybox:1.36
      command: [nc, -l, -p, "80", -e, echo, hello from the server]
---
apiVersion: v1
kind: Pod
metadata: { name: client }
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: busybox:1.36
      command: [sh, -c, "until nc greeter 80 2>/dev/null; do sleep 1; done"]
