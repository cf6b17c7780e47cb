{{- with .Values.oidc }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "hub.name" $ }}-oidc
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" $ | nindent 4 }}
data:
  oidc.yaml: {{ toYaml . | quote }}
{{- end }}
