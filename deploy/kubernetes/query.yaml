# A query node's volume holds its ledger, its certificate, and rows that wait for a cluster.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tributary-query
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: query
  template:
    metadata:
      labels:
        app.kubernetes.io/component: query
    spec:
      containers:
        - name: tributary
          env:
            - {name: TRIBUTARY_ROLE, value: "query,publisher"}
