# Two init containers run one after the other, then three app containers together. The pod ends Succeeded.
apiVersion: v1
kind: Pod
metadata:
  name: hello-world
  annotations:
    # So that this runs with no registry, podferry uses the host's own sh in place of the image. Remove it to use the image.
    podferry.io/host-programs: "true"
spec:
  restartPolicy: Never
  initContainers:
    - name: first
      image: busybox:1.36
      command: [sh, -c, "echo first init container"]
    - name: second
      image: busybox:1.36
      command: [sh, -c, "echo second init container"]
  containers:
    - name: english
      image: busybox:1.36
      command: [sh, -c, "echo Hello, world"]
    - name: french
      image: busybox:1.36
      command: [sh, -c, "echo Bonjour, le monde"]
    - name: italian
      image: busybox:1.36
      command: [sh, -c, "echo Ciao, mondo"]
