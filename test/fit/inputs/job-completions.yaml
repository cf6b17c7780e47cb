apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  parallelism: 20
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
            requests:
              cpu: '1'
      restartPolicy: Never
