apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata:
  name: p
spec:
  resourceSelectors:
    - group: ''
      version: v1
      kind: Namespace
      name: t
  policy:
    placementType: PickFixed
    clusterNames:
      - two
