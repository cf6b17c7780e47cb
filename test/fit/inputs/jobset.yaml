apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: j
spec:
  replicatedJobs:
    - name: w
      replicas: 1
      template:
        spec:
          parallelism: 2
          completions: 2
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
