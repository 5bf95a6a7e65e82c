# Gives each pod a name, by which the others first find it.
apiVersion: v1
kind: Service
metadata:
  name: tributary-peers
spec:
  clusterIP: None
  # A node joins the others before it is ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: tributary
  ports:
    - {name: peer-tcp, port: 32148, targetPort: peer-tcp, protocol: TCP}
    - {name: peer-udp, port: 32148, targetPort: peer-udp, protocol: UDP}
---
# What clients connect to.
apiVersion: v1
kind: Service
metadata:
  name: tributary
spec:
  selector:
    app.kubernetes.io/name: tributary
    app.kubernetes.io/component: query
  ports:
    - {name: pg, port: 32432, targetPort: pg}
    - {name: http, port: 32149, targetPort: http}
