apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: p
spec:
  numberOfClusters: 1
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels:
            region: nowhere
