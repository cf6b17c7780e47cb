apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "hub.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
{{- if .Values.clusterProfiles.namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "hub.name" . }}
  namespace: {{ .Values.clusterProfiles.namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
rules:
  # One profile for each member, added, labelled and removed with it.
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles]
    verbs: [list, create, update, delete]
  # Its figures and conditions.
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "hub.name" . }}
  namespace: {{ .Values.clusterProfiles.namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "hub.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "hub.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
