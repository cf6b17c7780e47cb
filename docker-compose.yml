# A hub on Postgres and Redis, at http://127.0.0.1:8080:
#
#   printf 'FLEETGAUGE_ADMIN_TOKEN=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) > .env
#   docker compose up --build --wait
name: fleetgauge

x-hub: &hub
  build: .
  environment:
    DATABASE_URL: postgresql://fleetgauge:${POSTGRES_PASSWORD:?set it in .env, as shown in docker-compose.yml}@postgres:5432/fleetgauge
    REDIS_URL: redis://redis:6379
    FLEETGAUGE_ADMIN_TOKEN: ${FLEETGAUGE_ADMIN_TOKEN:?set it in .env, as shown in docker-compose.yml}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    timeout: 5s
    start_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped

services:
  api:
    <<: *hub
    command: [hub, --role, api, --host, 0.0.0.0, --port, '8080']
    ports: ['${FLEETGAUGE_PUBLISH:-127.0.0.1:8080}:8080']

  worker:
    <<: *hub
    command: [hub, --role, worker, --host, 0.0.0.0, --port, '8080']

  postgres:
    image: postgres:18-alpine
    environment:
      POSTGRES_USER: fleetgauge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as shown in docker-compose.yml}
    volumes: ['postgres:/var/lib/postgresql']
    healthcheck:
      # Over TCP: the server that initialises a new volume listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fleetgauge]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    # Nothing is saved: a lost job is enqueued again from Postgres.
    command: [redis-server, --maxmemory-policy, noeviction, --save, '']
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
