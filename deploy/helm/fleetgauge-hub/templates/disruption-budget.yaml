apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "hub.name" . }}-api
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "hub.selector" . | nindent 6 }}
      app.kubernetes.io/component: api
