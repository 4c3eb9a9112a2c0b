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

volumes:
  data:
