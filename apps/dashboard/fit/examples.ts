export const EXAMPLES = {
  'Web service': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 40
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
  Gang: `apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: train
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          containers:
            - name: pytorch
              resources:
                requests:
                  cpu: 4
    Worker:
      replicas: 4
      template:
        spec:
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          containers:
            - name: pytorch
              resources:
                limits:
                  nvidia.com/gpu: 4
`,
};
