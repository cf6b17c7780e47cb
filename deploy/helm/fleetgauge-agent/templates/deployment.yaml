{{- $hub := .Values.hub }}
{{- $audience := ($hub.serviceAccountToken).audience }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "agent.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "agent.labels" . | nindent 4 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      annotations: {{ toJson .Values.podAnnotations }}
      labels:
        {{- merge dict (.Values.podLabels | default dict) (include "agent.labels" . | fromYaml) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "agent.name" . }}
      # Service links would fill the environment with FLEETGAUGE_* variables.
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      containers:
        - name: agent
          image: {{ include "agent.image" . }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - agent
            - --cluster={{ required "set cluster to the name that was given to fleetgauge join" .Values.cluster }}
            - {{ required "set hub.url to the hub's address" $hub.url | printf "--hub=%s" | quote }}
            - --token-file=/etc/fleetgauge/token/{{ $hub.token.key }}
            {{- if $hub.ca.secretName }}
            - --ca-file=/etc/fleetgauge/ca/{{ $hub.ca.key }}
            {{- end }}
            - '--probe-host=::'
            - --probe-port=8080
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- $env := .Values.extraEnv | default list }}
          {{- with include "agent.skippedSections" . }}
          {{- /* A variable, since an older image would refuse the flag. */}}
          {{- $env = prepend $env (dict "name" "FLEETGAUGE_SKIP_SECTIONS" "value" .) }}
          {{- end }}
          env: {{ toJson $env }}
          ports:
            - { name: probes, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /livez, port: probes }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: token, mountPath: /etc/fleetgauge/token, readOnly: true }
            {{- if $hub.ca.secretName }}
            - { name: ca, mountPath: /etc/fleetgauge/ca, readOnly: true }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        {{- range $volume, $source := pick $hub "token" "ca" }}
        {{- if and (eq $volume "token") $audience }}
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: {{ quote $audience }}
                  expirationSeconds: {{ $hub.serviceAccountToken.expirationSeconds | default 3600 | int }}
                  path: {{ quote $source.key }}
        {{- else if $source.secretName }}
        - name: {{ $volume }}
          secret:
            secretName: {{ quote $source.secretName }}
            # Only that key, since a Secret that holds a CA often holds a private key too.
            items: [{ key: {{ quote $source.key }}, path: {{ quote $source.key }} }]
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
