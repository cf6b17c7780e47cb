{{- $name := include "hub.name" . }}
{{- $scheme := .Values.tls.secretName | empty | ternary "HTTP" "HTTPS" }}
{{- range $role := list "api" "worker" }}
{{- $own := get $.Values $role }}
{{- $exports := and (eq $role "api") (not (empty $.Values.clusterProfiles.namespace)) }}
{{- $estimates := and (eq $role "api") ($.Values.karmada).enabled }}
{{- $signsIn := and (eq $role "api") (not (empty $.Values.oidc)) }}
{{- $annotations := $.Values.podAnnotations }}
{{- $secrets := dict "FLEETGAUGE_ADMIN_TOKEN" $.Values.adminToken "DATABASE_URL" $.Values.database "REDIS_URL" $.Values.redis }}
{{- if $signsIn }}
{{- /* The hub reads the file once, so a change to it has to replace the pods. */}}
{{- $annotations = merge (dict "checksum/oidc" (toJson $.Values.oidc | sha256sum)) $annotations }}
{{- $secrets = set $secrets "FLEETGAUGE_OIDC_CLIENT_SECRET" ($.Values.oidcClientSecret | default dict) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $role }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "hub.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  {{- if not (kindIs "invalid" $own.replicas) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "hub.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      annotations: {{ toJson $annotations }}
      labels:
        {{- merge dict ($.Values.podLabels | default dict) (include "hub.labels" $ | fromYaml) | toYaml | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ $exports }}
      # Service links would fill the environment with FLEETGAUGE_* variables.
      enableServiceLinks: false
      securityContext: {{ toJson $.Values.podSecurityContext }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      priorityClassName: {{ quote $.Values.priorityClassName }}
      nodeSelector: {{ toJson $own.nodeSelector }}
      tolerations: {{ toJson $own.tolerations }}
      affinity: {{ toJson $own.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "hub.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $role }}
      containers:
        - name: hub
          image: {{ include "hub.image" $ }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - hub
            - --role={{ $role }}
            - '--host=::'
            - --port=8080
            {{- if $.Values.tls.secretName }}
            - --tls-cert-file=/etc/fleetgauge/tls/tls.crt
            - --tls-key-file=/etc/fleetgauge/tls/tls.key
            {{- end }}
            {{- if $exports }}
            - --cluster-profile-namespace={{ $.Values.clusterProfiles.namespace }}
            - --cluster-profile-manager={{ $.Values.clusterProfiles.manager }}
            {{- end }}
            {{- if $estimates }}
            - --karmada-estimator-port=10352
            - --karmada-estimator-cert-file=/etc/fleetgauge/karmada/tls.crt
            - --karmada-estimator-key-file=/etc/fleetgauge/karmada/tls.key
            - --karmada-estimator-client-ca-file=/etc/fleetgauge/karmada/ca.crt
            {{- end }}
            {{- if $signsIn }}
            - --oidc-config=/etc/fleetgauge/oidc/oidc.yaml
            {{- end }}
            {{- with $.Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          env:
            {{- range $variable, $source := $secrets }}
            {{- if $source.secretName }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef: { name: {{ quote $source.secretName }}, key: {{ quote $source.key }} }
            {{- end }}
            {{- end }}
            {{- with $.Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- if $estimates }}
            - { name: estimator, containerPort: 10352 }
            {{- end }}
          # The hub listens only after its migrations, which may take ten minutes.
          startupProbe:
            httpGet: { path: /livez, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            failureThreshold: 330
          livenessProbe:
            httpGet: { path: /livez, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if eq $role "api" }}
          # Requests keep arriving until every proxy has dropped the endpoint.
          lifecycle:
            preStop:
              exec: { command: [sleep, '5'] }
          {{- end }}
          resources: {{ toJson $own.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # Lets `kubectl exec ... fleetgauge` find the hub.
            - { name: tmp, mountPath: /tmp }
            {{- if $.Values.tls.secretName }}
            - { name: tls, mountPath: /etc/fleetgauge/tls, readOnly: true }
            {{- end }}
            {{- if $estimates }}
            - { name: karmada, mountPath: /etc/fleetgauge/karmada, readOnly: true }
            {{- end }}
            {{- if $signsIn }}
            - { name: oidc, mountPath: /etc/fleetgauge/oidc, readOnly: true }
            {{- end }}
            {{- with $.Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 16Mi } }
        {{- with $.Values.tls.secretName }}
        - { name: tls, secret: { secretName: {{ quote . }} } }
        {{- end }}
        {{- if $estimates }}
        - name: karmada
          secret:
            secretName: {{ required "set karmada.secretName: the port needs mutual TLS" $.Values.karmada.secretName | quote }}
        {{- end }}
        {{- if $signsIn }}
        - { name: oidc, configMap: { name: {{ $name }}-oidc } }
        {{- end }}
        {{- with $.Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
