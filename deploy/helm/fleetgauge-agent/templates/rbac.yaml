apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "agent.name" . }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
rules:
  # What each node offers, and what is requested on it.
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, watch]
  # Its UID identifies the cluster, so the hub notices an agent that reports under the wrong name.
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  # The version, the Ready condition, and the kinds that the cluster serves.
  - nonResourceURLs: [/version, /readyz, /api, /api/*, /apis, /apis/*]
    verbs: [get]
  {{- range include "agent.optionalRules" . | fromYamlArray }}
  {{- if get $.Values.rbac .switch }}
  - apiGroups: [{{ quote .group }}]
    resources: {{ toJson .resources }}
    {{- with .only }}
    resourceNames: [{{ . }}]
    {{- end }}
    verbs: [list, watch]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "agent.name" . }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "agent.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "agent.name" . }}
    namespace: {{ .Release.Namespace | quote }}
