# docker compose up -d                       start her
# docker compose exec api fatfish link       print the login link
# docker compose up -d --scale chat=3        more workers for replies
#
# The admin token and the QQ ingress token are generated at the first start.
name: fatfish

x-logging: &logging
  driver: json-file
  options: { max-size: 10m, max-file: "3" }

x-fish: &fish
  build:
    context: .
    args:
      PIP_INDEX_URL: ${PIP_INDEX_URL:-https://pypi.org/simple}
  restart: unless-stopped
  init: true
  logging: *logging
  environment:
    FATFISH_REDIS_URL: redis://redis:6379/0
    FATFISH_PORT: ${FATFISH_PORT:-4399}
    FATFISH_ADMIN_TOKEN: ${FATFISH_ADMIN_TOKEN:-}
    FATFISH_ALLOWED_HOSTS: ${FATFISH_ALLOWED_HOSTS:-}
    FATFISH_FLOWER_PORT: ${FATFISH_FLOWER_PORT:-5555}
    FATFISH_OLLAMA_URL: http://host.docker.internal:11434
    DEEPSEEK_API_KEY: ${DEEPSEEK_API_KEY:-}
  volumes: [data:/data]
  networks: [default, store]
  extra_hosts: [host.docker.internal:host-gateway]
  depends_on:
    redis: { condition: service_healthy }

x-checks: &checks
  interval: 30s
  timeout: 10s
  start_period: 30s

services:
  redis:
    image: valkey/valkey:9-alpine
    # No snapshots: a deleted memory must not live on in one.
    command: [valkey-server, --appendonly, "yes", --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped
    logging: *logging
    volumes: [redis:/data]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep PONG]
      interval: 3s
      start_period: 5m

  api:
    <<: *fish
    command: [fatfish, web]
    ports: ["${FATFISH_BIND:-127.0.0.1}:${FATFISH_PORT:-4399}:${FATFISH_PORT:-4399}"]
    healthcheck: { <<: *checks, test: [CMD, fatfish, health, web] }

  chat: &worker
    <<: *fish
    command: [fatfish, worker, --queue, chat]
    healthcheck: { <<: *checks, test: [CMD, fatfish, health, worker] }

  delivery:
    <<: *worker
    command: [fatfish, worker, --queue, delivery]

  background:
    <<: *worker
    command: [fatfish, worker, --queue, background]

  beat:
    <<: *fish
    command: [fatfish, beat]
    healthcheck: { <<: *checks, test: [CMD, fatfish, health, beat] }

  flower:
    <<: *fish
    command: [fatfish, flower]
    ports: ["127.0.0.1:${FATFISH_FLOWER_PORT:-5555}:${FATFISH_FLOWER_PORT:-5555}"]
    healthcheck: { <<: *checks, test: [CMD, fatfish, health, flower] }

networks:
  # Only her own parts reach Redis: a bridge that joins `default` does not.
  store: { internal: true }

volumes:
  data:
  redis:
