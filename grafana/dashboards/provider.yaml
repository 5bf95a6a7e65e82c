# Loads the dashboards beside this file.
apiVersion: 1
providers:
  - name: Tributary
    type: file
    folder: Tributary
    options:
      path: $GF_PATHS_PROVISIONING/dashboards
