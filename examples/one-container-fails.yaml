# One app container exits 1, and another exits 0 later. The later success hides nothing: the pod ends Failed.
apiVersion: v1
kind: Pod
metadata:
  name: one-container-fails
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
    - name: fails
      image: busybox:1.36
      command: [sh, -c, "echo failing now; exit 1"]
    - name: succeeds
      image: busybox:1.36
      command: [sh, -c, "echo succeeding now"]
    - name: succeeds-later
      image: busybox:1.36
      command: [sh, -c, "sleep 2; echo succeeding later"]
