apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: p
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: w
  placement:
    clusterAffinity:
      clusterNames:
        - two
