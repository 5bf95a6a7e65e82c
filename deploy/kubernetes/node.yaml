apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  serviceName: tributary-peers
  # Nodes may start in any order.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: tributary
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tributary
    spec:
      # Well above --drain-timeout.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      # A Service's variables would begin with TRIBUTARY_, like the node's settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tributary
          image: tributary
          env:
            - name: TRIBUTARY_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            # The pod's name would not do: at the start it may not resolve yet, or give the last pod's address.
            - name: TRIBUTARY_ADVERTISE
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: TRIBUTARY_JOIN, value: "tributary-query-0.tributary-peers:32148,tributary-operator-0.tributary-peers:32148"}
            - {name: TRIBUTARY_SECRET_FILE, value: /etc/tributary/network.secret}
            - {name: TRIBUTARY_ADMIN_PASSWORD_FILE, value: /etc/tributary/admin.password}
            - {name: TRIBUTARY_MEMORY_LIMIT, value: 2GiB}
          ports:
            - {name: pg, containerPort: 32432}
            - {name: http, containerPort: 32149}
            - {name: peer-tcp, containerPort: 32148, protocol: TCP}
            - {name: peer-udp, containerPort: 32148, protocol: UDP}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            # Above TRIBUTARY_MEMORY_LIMIT.
            limits: {memory: 2560Mi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 8
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tributary}
            - {name: secrets, mountPath: /etc/tributary, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: tributary, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
