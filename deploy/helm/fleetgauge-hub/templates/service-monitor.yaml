{{- if .Values.serviceMonitor.enabled }}
{{- $monitor := .Values.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "hub.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict ($monitor.labels | default dict) (include "hub.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "hub.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ $monitor.interval }}
      # A target label named "cluster" must not displace the member's name.
      honorLabels: true
      authorization:
        credentials: { name: {{ quote $monitor.token.secretName }}, key: {{ quote $monitor.token.key }} }
      {{- if .Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson $monitor.tlsConfig }}
      {{- end }}
{{- end }}
