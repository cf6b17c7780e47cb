export const EXAMPLES = {
  'Web service': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          resources:
            requests:
              cpu: 4
              memory: 8Gi
`,
  'GPU job': `apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: train
          resources:
            requests:
              cpu: 16
              memory: 64Gi
            limits:
              nvidia.com/gpu: 2
`,
};
