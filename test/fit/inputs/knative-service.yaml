apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: w
spec:
  template:
    metadata: {}
    spec:
      containers:
        - name: c
          image: x
          resources:
            requests:
              cpu: '1'
