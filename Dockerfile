FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# What tributary version shows, since .git is not copied.
ARG COMMIT=unknown
RUN make bin/release/tributary COMMIT="$COMMIT" && deploy/notices/collect.sh >THIRD-PARTY-NOTICES

# The same Debian as above, as the program needs its libc and libstdc++.
FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 tributary \
    && useradd --no-log-init --uid 10001 --gid 10001 --home-dir /var/lib/tributary --shell /usr/sbin/nologin tributary \
    && install -d -m 0700 -o tributary -g tributary /var/lib/tributary
COPY --from=build /src/bin/release/tributary /usr/bin/tributary
COPY --from=build /src/THIRD-PARTY-NOTICES /usr/share/doc/tributary/THIRD-PARTY-NOTICES

# With these addresses the node does not start until it is given a secret and an admin password.
ENV TRIBUTARY_PG=0.0.0.0:32432
ENV TRIBUTARY_HTTP=0.0.0.0:32149
ENV TRIBUTARY_PEER=0.0.0.0:32148
ENV TRIBUTARY_DATA=/var/lib/tributary/data

USER 10001:10001
WORKDIR /var/lib/tributary
VOLUME /var/lib/tributary
EXPOSE 32432 32149 32148/tcp 32148/udp
HEALTHCHECK --interval=5s --timeout=5s --start-period=5m CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:32149/healthz"]
ENTRYPOINT ["tributary"]
CMD ["serve"]
