{{- define "podferry.rules.node" -}}
{{- $node := include "podferry.nodeName" . | quote -}}
# RBAC cannot limit a create by name.
- { apiGroups: [""], resources: [nodes], verbs: [create] }
- { apiGroups: [""], resources: [nodes], resourceNames: [{{ $node }}], verbs: [get, list, watch, patch] }
- { apiGroups: [""], resources: [nodes/status], resourceNames: [{{ $node }}], verbs: [patch] }
- { apiGroups: [""], resources: [pods, services], verbs: [list, watch] }
- { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
- { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
{{- if .Values.network.enabled }}
- { apiGroups: [""], resources: [nodes, namespaces], verbs: [list, watch] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
- { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch] }
{{- end }}
{{- if hasKey (dig "node" "tls" dict .Values.config) "csr" }}
- { apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, list, watch] }
{{- end }}
{{- end }}

{{- define "podferry.rules.lease" -}}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "podferry.nodeName" . | quote }}]
  verbs: [get, update]
{{- end }}

{{- define "podferry.rules.client-ca" -}}
- { apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [list, watch] }
{{- end }}

{{- define "podferry.rules.gateways" -}}
- { apiGroups: [""], resources: [pods], verbs: [create, patch, delete] }
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ printf "%s-gateway" (include "podferry.nodeName" .) | quote }}], verbs: [get] }
{{- end }}

{{- define "podferry.rules.pods" -}}
# patch is for the tolerations with which pods outlast an outage of the node.
- { apiGroups: [""], resources: [pods], verbs: [patch, delete] }
- { apiGroups: [""], resources: [pods/status], verbs: [patch] }
- { apiGroups: [""], resources: [events], verbs: [create, patch] }
- { apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch] }
- { apiGroups: [""], resources: [serviceaccounts/token], verbs: [create] }
# For the size of a gang.
- { apiGroups: [batch], resources: [jobs], verbs: [get] }
- { apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get] }
- { apiGroups: [scheduling.x-k8s.io], resources: [podgroups], verbs: [get] }
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "podferry.labels" . | nindent 4 }}
{{ include "podferry.grant" (dict "root" . "purpose" "node" "namespace" "") }}
{{ include "podferry.grant" (dict "root" . "purpose" "lease" "namespace" "kube-node-lease") }}
{{ include "podferry.grant" (dict "root" . "purpose" "client-ca" "namespace" "kube-system") }}
{{- if .Values.network.enabled }}
{{ include "podferry.grant" (dict "root" . "purpose" "gateways" "namespace" .Release.Namespace) }}
{{- end }}
{{- range .Values.rbac.podNamespaces | default (list "") }}
{{ include "podferry.grant" (dict "root" $ "purpose" "pods" "namespace" .) }}
{{- end }}
