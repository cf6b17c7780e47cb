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

# Required: the cluster's name at the hub.
cluster: ''

hub:
  # Required, such as https://hub.example.com.
  url: ''
  # An existing Secret with this cluster's agent token. A new token is taken up without a restart.
  token: { secretName: fleetgauge-agent, key: token }
  # In place of that Secret: the agent sends a token of its ServiceAccount, made for this audience, such as fleetgauge.
  # The cluster's registration must trust it. See docs/deployment.md.
  serviceAccountToken: { audience: '', expirationSeconds: 3600 }
  # An existing Secret with the CA of the hub's certificate, if that is a private one.
  ca: { secretName: '', key: ca.crt }

# A kind that is off is neither permitted nor watched. An answer that needs it says so in `notEvaluated`.
rbac:
  # ResourceQuotas and LimitRanges: fit within a namespace's quota and default requests.
  quotas: true
  # Node groups that are defined in the cluster, for Volcano.
  hyperNodes: true
  # A missing namespace, and signs of sidecars and Pod Security levels.
  namespaces: true
  # A workload's priority, and so preemption.
  priorityClasses: true
  # A RuntimeClass's overhead, nodes and tolerations.
  runtimeClasses: true
  # Where a new volume can be made.
  storageClasses: true
  # Which nodes reach a volume, and which volumes are free.
  persistentVolumes: true
  # The volume behind a pod's claim.
  persistentVolumeClaims: true
  # How many volumes a node can attach.
  csiNodes: true
  # Which drivers report their capacity.
  csiDrivers: true
  # The room for new volumes.
  csiStorageCapacities: true
  # Volumes that stay attached without a pod.
  volumeAttachments: true
  # Which devices a claim may have.
  deviceClasses: true
  # The devices of each node.
  resourceSlices: true
  # Which devices are taken.
  resourceClaims: true
  # The devices that a workload's template asks for.
  resourceClaimTemplates: true
  # Karpenter's NodePools: the room that it could add.
  nodePools: true
  # The one ConfigMap named cluster-autoscaler-status: the room that cluster-autoscaler could add.
  autoscalerStatus: true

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
