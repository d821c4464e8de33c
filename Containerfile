# Untested: no container engine has built or run this.
#
#   podman build --tag sweepers .
#   podman run --publish 50051:50051 --volume sweepers:/data sweepers
#
# For a gateway, publish 2222 and give the command `sweepers gateway SERVER`.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --profile dist --package sweepers-client --package sweepers-server \
    && install --strip -D -t /programs target/dist/sweepers target/dist/sweepers-server

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /programs /usr/local/bin
RUN useradd --system --create-home --home-dir /data sweepers
USER sweepers
ENV SWEEPERS_DB=/data/server.db SWEEPERS_LISTEN=0.0.0.0:50051 \
    SWEEPERS_GATEWAY_STATE=/data/gateway SWEEPERS_GATEWAY_LISTEN=0.0.0.0:2222
VOLUME /data
EXPOSE 50051 2222
CMD ["sweepers-server"]
