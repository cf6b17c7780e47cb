apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: r
spec:
  headGroupSpec:
    template:
      metadata:
        labels:
          app: w
      spec:
        containers:
          - name: c
            image: x
            resources:
              requests:
                cpu: '1'
  workerGroupSpecs:
    - groupName: gpu
      replicas: 4
      template:
        metadata:
          labels:
            app: w
        spec:
          containers:
            - name: c
              image: x
              resources:
                limits:
                  nvidia.com/gpu: '8'
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  replicas: 1
  selector:
    matchLabels:
      app: w
  template:
    metadata:
      labels:
        app: w
    spec:
      containers:
        - name: c
          image: x
          resources:
            requests:
              cpu: 100m
