{{- if .Values.daemon.enabled }}
{{- $daemon := .Values.daemon }}
{{- $_ := required "config.backend.type is required: say where pods are to run" (dig "backend" "type" "" .Values.config) }}
{{- $node := dict "name" (include "podferry.nodeName" .) "listen" (printf "0.0.0.0:%d" (int $daemon.port)) }}
{{- $defaults := dict }}
{{- if .Values.network.enabled }}
{{- $address := printf "%s.%s.svc:10251" .Release.Name .Release.Namespace }}
{{- $_ := set $node "network" (dict "namespace" .Release.Namespace "listen" "0.0.0.0:10251" "address" $address) }}
{{- $podSpec := dict "imagePullSecrets" $daemon.imagePullSecrets "priorityClassName" $daemon.priorityClassName }}
{{- $defaults = dict "node" (dict "network" (dict "image" $daemon.image "podSpec" $podSpec)) }}
{{- end }}
{{- $config := mergeOverwrite $defaults (deepCopy .Values.config) (dict "stateDir" "/var/lib/podferry/state" "node" $node) | toYaml }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podferry.labels" . | nindent 4 }}
data:
  podferry.yaml: | {{- $config | nindent 4 }}
---
# The name by which gateways find the daemon again after its restart.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podferry.labels" . | nindent 4 }}
spec:
  selector: {{- include "podferry.labels" . | nindent 4 }}
  publishNotReadyAddresses: true
  ports: [{ name: gateways, port: 10251 }]
---
# One replica with one volume: the state directory is what lets a new daemon adopt running jobs.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podferry.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ .Release.Name | quote }}
  # Otherwise a pod that fails on a bad config would block the upgrade that corrects it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "podferry.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "podferry.labels" . | nindent 8 }}
      annotations:
        podferry.io/config-checksum: {{ sha256sum $config | quote }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      enableServiceLinks: false
      priorityClassName: {{ $daemon.priorityClassName | quote }}
      imagePullSecrets: {{ toJson $daemon.imagePullSecrets }}
      nodeSelector: {{ toJson $daemon.nodeSelector }}
      tolerations: {{ toJson $daemon.tolerations }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{ key: virtual-node.interlink/type, operator: DoesNotExist }]
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # The default would make every private file in the state directory readable by the group at each start.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: podferry
          image: {{ required "daemon.image is required: build deploy/Dockerfile and push it" $daemon.image | quote }}
          args: [node, --config, /etc/podferry/config/podferry.yaml]
          ports: [{ name: kubelet-api, containerPort: {{ int $daemon.port }} }]
          # /healthz needs credentials. The port opens once the Lease is held.
          readinessProbe: { tcpSocket: { port: kubelet-api }, periodSeconds: 5 }
          resources: {{ toJson $daemon.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/podferry }
            - { name: config, mountPath: /etc/podferry/config, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.existingSecret }}
            - { name: secrets, mountPath: /etc/podferry/secrets, readOnly: true }
            {{- end }}
      volumes:
        - { name: config, configMap: { name: {{ .Release.Name | quote }} } }
        - { name: tmp, emptyDir: {} }
        {{- with .Values.existingSecret }}
        - { name: secrets, secret: { secretName: {{ quote . }}, defaultMode: 288 } } # 0440
        {{- end }}
  volumeClaimTemplates:
    - metadata: { name: state }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $daemon.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: { requests: { storage: {{ $daemon.storage.size | quote }} } }
{{- end }}
