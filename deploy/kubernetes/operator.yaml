# Each pod is a cluster, named after it. With TRIBUTARY_CLUSTER set, the pods are replicas of that one cluster.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tributary-operator
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
    spec:
      containers:
        - name: tributary
          env:
            - {name: TRIBUTARY_ROLE, value: "operator"}
