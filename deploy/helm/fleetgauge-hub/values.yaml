# For an umbrella chart's `condition`. This chart itself does not read it.
enabled: true

image:
  # Required. No image is published: docs/deployment.md shows how to build and push one.
  repository: ''
  # By default the chart's appVersion.
  tag: ''
  # Such as sha256:0123..., which takes the place of the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Existing Secrets. The chart makes none, so no credential is kept in a release's values.
adminToken: { secretName: fleetgauge-hub, key: FLEETGAUGE_ADMIN_TOKEN }
database: { secretName: fleetgauge-hub, key: DATABASE_URL }
# With an empty secretName, the queue runs on Postgres.
redis: { secretName: fleetgauge-hub, key: REDIS_URL }

# Takes snapshots and answers reads. Each replica holds the whole fleet in memory.
api:
  # null leaves the number to an autoscaler.
  replicas: 2
  resources:
    requests: { cpu: 200m, memory: 320Mi }
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Turns snapshots into summaries.
worker:
  replicas: 1
  resources:
    requests: { cpu: 200m, memory: 320Mi }
  nodeSelector: {}
  tolerations: []
  affinity: {}

# For both roles, such as [--stale-after=1m, --history-retention=90d].
extraArgs: []
extraEnv: []
# Such as the CA of a managed Postgres.
extraVolumes: []
extraVolumeMounts: []

tls:
  # A kubernetes.io/tls Secret. With one the hub serves HTTPS, and takes up renewals without a restart.
  secretName: ''

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecretName: ''
  annotations: {}

serviceMonitor:
  enabled: false
  # A reader token.
  token: { secretName: fleetgauge-metrics, key: token }
  interval: 30s
  labels: {}
  # With tls.secretName: the ca and serverName by which Prometheus checks the certificate.
  tlsConfig: {}

clusterProfiles:
  # An existing namespace of this cluster, in which to keep a ClusterProfile for each member.
  namespace: ''
  manager: fleetgauge

karmada:
  # Serves Karmada's estimator calls, through a Service whose name ends in -estimator. See docs/integrations.md.
  enabled: false
  port: 10352
  # Required: a Secret with tls.crt and tls.key for that Service's name, and the ca.crt that signed Karmada's certificate.
  secretName: ''

# Single sign-on: the contents of --oidc-config. See docs/security.md.
oidc: {}
# An existing Secret with the client's secret, if the provider gave it one.
oidcClientSecret: { secretName: '', key: FLEETGAUGE_OIDC_CLIENT_SECRET }

# On OpenShift, which assigns its own, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
podAnnotations: {}
podLabels: {}
# For every object and pod. They are not part of any selector.
commonLabels: {}
priorityClassName: ''
