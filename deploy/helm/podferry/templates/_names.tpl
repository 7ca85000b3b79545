{{- define "podferry.nodeName" -}}
{{ .Values.nodeName | default .Release.Name }}
{{- end }}

{{- define "podferry.labels" -}}
app.kubernetes.io/name: podferry
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* A role and its binding to our service account. Without a namespace, they are cluster-wide. */}}
{{- define "podferry.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
{{- $name := printf "podferry:%s:%s" (include "podferry.nodeName" .root) .purpose -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "podferry.labels" .root | nindent 4 }}
rules: {{- include (printf "podferry.rules.%s" .purpose) .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "podferry.labels" .root | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name | quote }} }
subjects:
  - { kind: ServiceAccount, name: {{ .root.Release.Name | quote }}, namespace: {{ .root.Release.Namespace | quote }} }
{{- end }}
