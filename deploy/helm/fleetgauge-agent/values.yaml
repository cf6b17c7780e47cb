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

# Required: the name that was given to `fleetgauge join`.
cluster: ''

hub:
  # Required, such as https://hub.example.com.
  url: ''
  # An existing Secret with this cluster's agent token. A new token is taken up without a restart.
  token: { secretName: fleetgauge-agent, key: token }
  # An existing Secret with the CA of the hub's certificate, if that is a private one.
  ca: { secretName: '', key: ca.crt }

rbac:
  # Without it, fit lists ResourceQuotas and LimitRanges as not evaluated.
  quotas: true
  # Without it, Volcano HyperNodes do not become node groups.
  hyperNodes: true

resources:
  requests: { cpu: 20m, memory: 128Mi }

podMonitor:
  enabled: false
  interval: 30s
  labels: {}

logLevel: info
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}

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
