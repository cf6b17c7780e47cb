apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: v
spec:
  minAvailable: 2
  tasks:
    - name: w
      replicas: 2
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
