# The query node that `make demo` starts.
apiVersion: 1
datasources:
  - name: Tributary
    uid: tributary
    type: postgres
    access: proxy
    url: 127.0.0.1:32432
    user: admin
    jsonData:
      database: plant
      sslmode: disable
      postgresVersion: 1500
      timescaledb: false
      timeInterval: 1m
