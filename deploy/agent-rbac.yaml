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
  # Optional: without the next two rules, only quota-aware fit and reported node groups are lost.
  - apiGroups: ['']
    resources: [resourcequotas, limitranges]
    verbs: [list, watch]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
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
