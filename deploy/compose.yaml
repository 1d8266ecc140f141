# The bot, with the servers that let it run as several replicas. From the top of
# the repository, with POSTGRES_PASSWORD in .env:
#
#   docker compose --env-file .env -f deploy/compose.yaml up --build
name: footnote

services:
  bot:
    build: ..
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    env_file: ../.env
    environment:
      PORT: "8080"
      REDIS_URL: redis://redis:6379
      STORE_URL: postgres://footnote:${POSTGRES_PASSWORD}@postgres:5432/footnote?sslmode=disable
      WEAVIATE_URL: http://weaviate:8080
    volumes:
      - bot:/data
      - ../config.yaml:/data/config.yaml:ro
      - ../catalog:/data/catalog:ro
      - ../sources:/data/sources:ro # database files and documents
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    stop_grace_period: 1m # questions in hand are finished first
    networks: [default, storage]
    depends_on:
      redis: {condition: service_healthy}
      postgres: {condition: service_healthy}
      weaviate: {condition: service_healthy}

  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always]
    restart: unless-stopped
    volumes: ["redis:/data"]
    networks: [storage]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: footnote
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add it to .env, in letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck:
      # Over TCP, since the first start has a server that takes only its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=footnote]
      interval: 3s
      retries: 20

  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.35.2
    restart: unless-stopped
    environment:
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      AUTOSCHEMA_ENABLED: "false"
      CLUSTER_HOSTNAME: node1
      DEFAULT_VECTORIZER_MODULE: none
      DISABLE_TELEMETRY: "true"
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
    volumes: ["weaviate:/var/lib/weaviate"]
    networks: [storage]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 3s
      retries: 40

networks:
  storage:
    internal: true # only the bot reaches these servers

volumes:
  bot:
  redis:
  postgres:
  weaviate:
