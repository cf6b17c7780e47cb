apiVersion: v1
kind: Service
metadata:
  name: {{ include "hub.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "hub.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
      appProtocol: {{ .Values.tls.secretName | empty | ternary "http" "https" }}
---
# Only for scraping, which matters most while a worker is not ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "hub.name" . }}-worker
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "hub.selector" . | nindent 4 }}
    app.kubernetes.io/component: worker
  ports:
    - { name: http, port: 8080, targetPort: http }
{{- if (.Values.karmada).enabled }}
---
# Apart from the first, which may be a load balancer that faces the members.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "hub.name" . | trunc 53 | trimSuffix "-" }}-estimator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "hub.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - { name: estimator, port: {{ .Values.karmada.port }}, targetPort: estimator }
{{- end }}
