# A query node and two sites. It needs two files in secrets/, which docs/install.md makes.
name: tributary

x-node: &node
  image: tributary:1.0.0
  # The image is built here. Whatever a registry has under its name is not ours.
  pull_policy: never
  restart: unless-stopped
  # Well above --drain-timeout.
  stop_grace_period: 60s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [network.secret, admin.password]

# A node advertises its container's present address, and finds the others by name, in any order of starting.
x-settings: &settings
  TRIBUTARY_JOIN: query:32148,north:32148,south:32148
  TRIBUTARY_SECRET_FILE: /run/secrets/network.secret
  TRIBUTARY_ADMIN_PASSWORD_FILE: /run/secrets/admin.password

services:
  query:
    <<: *node
    environment:
      <<: *settings
      TRIBUTARY_NAME: query
      TRIBUTARY_ROLE: query,publisher
    ports: ["127.0.0.1:32432:32432", "127.0.0.1:32149:32149"]
    volumes: ["query:/var/lib/tributary"]
  north:
    <<: *node
    environment:
      <<: *settings
      TRIBUTARY_NAME: north
      TRIBUTARY_ROLE: operator
    volumes: ["north:/var/lib/tributary"]
  south:
    <<: *node
    environment:
      <<: *settings
      TRIBUTARY_NAME: south
      TRIBUTARY_ROLE: operator
    volumes: ["south:/var/lib/tributary"]

volumes:
  query:
  north:
  south:

secrets:
  network.secret:
    file: secrets/network.secret
  admin.password:
    file: secrets/admin.password
