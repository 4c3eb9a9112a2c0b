# The same database as the embedded one, for platforms without it. See docs/database.md.
services:
  postgis:
    image: postgis/postgis:18-3.6
    platform: linux/amd64
    restart: unless-stopped
    command: postgres -c shared_buffers=256MB -c max_wal_size=4GB -c random_page_cost=1.1 -c jit=off -c timezone=UTC
    shm_size: 1gb
    environment:
      POSTGRES_USER: firesift
      POSTGRES_DB: firesift
      POSTGRES_PASSWORD: ${FIRESIFT_PASSWORD:?Set FIRESIFT_PASSWORD to a password of your own}
    ports:
      - "127.0.0.1:${FIRESIFT_PORT:-5432}:5432"
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=firesift]
      interval: 5s
      timeout: 5s
      retries: 24

  # docker compose --profile app up --detach; its log has the link. See docs/serve.md.
  app:
    profiles: [app]
    build: .
    restart: unless-stopped
    init: true
    command: serve --watch --host 0.0.0.0
    depends_on:
      postgis:
        condition: service_healthy
    environment:
      FIRESIFT_DATABASE_URL: postgresql://firesift@postgis:5432/firesift
      PGPASSWORD: ${FIRESIFT_PASSWORD}
      FIRESIFT_PUBLIC_URL: ${FIRESIFT_PUBLIC_URL:-http://127.0.0.1:8000}
      FIRESIFT_TOKEN:
      FIRMS_MAP_KEY:
      # The port is published on loopback alone, so only a proxy on this machine can name a client.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - home:/data

volumes:
  data:
  home:
