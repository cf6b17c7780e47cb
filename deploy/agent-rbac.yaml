# Everything that `fleetgauge agent` may do in a member cluster. docs/agent.md gives the reason for each rule.
apiVersion: v1
kind: Namespace
metadata:
  name: fleetgauge
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetgauge-agent
  namespace: fleetgauge
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetgauge-agent
rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  - nonResourceURLs: [/version, /readyz, /api, /api/*, /apis, /apis/*]
    verbs: [get]
  # The rest are optional. To do without one, delete it and give its resources to the agent's --skip-sections.
  - apiGroups: ['']
    resources: [resourcequotas, limitranges]
    verbs: [list, watch]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [persistentvolumes]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [persistentvolumeclaims]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csistoragecapacities]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list, watch]
  # Its section is autoscalerStatus.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetgauge-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: fleetgauge-agent
subjects:
  - kind: ServiceAccount
    name: fleetgauge-agent
    namespace: fleetgauge
