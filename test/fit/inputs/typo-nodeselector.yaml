apiVersion: apps/v1
kind: Deployment
metadata:
  name: w
spec:
  replicas: 3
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
              cpu: '2'
      nodeselector:
        pool: none
