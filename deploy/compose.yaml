# The API, two workers, PostgreSQL and an S3-compatible store. See docs/containers.md.
name: fifofit

x-fifofit: &fifofit
  image: fifofit
  pull_policy: never
  environment:
    FIFOFIT_DATABASE_URL: postgresql://fifofit:${FIFOFIT_SECRET:?Set it to the output of openssl rand -hex 24}@database/fifofit
    FIFOFIT_STORE: s3://fifofit
    AWS_ENDPOINT_URL: http://store:8333
    AWS_ACCESS_KEY_ID: fifofit
    AWS_SECRET_ACCESS_KEY: ${FIFOFIT_SECRET:?}
  depends_on:
    database: { condition: service_healthy }
    store: { condition: service_healthy }
  read_only: true
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped

services:
  api:
    <<: *fifofit
    build: ..
    command: [serve, --concurrency, "0"]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["api:/data"]
    networks: [outside, inside]

  worker:
    <<: *fifofit
    command: [worker, --concurrency, "1"]
    deploy: { replicas: 2 }
    networks: [inside]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: fifofit
      POSTGRES_PASSWORD: ${FIFOFIT_SECRET:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fifofit]
      interval: 3s
      retries: 40
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [inside]
    restart: unless-stopped

  store:
    image: rclone/rclone:1.73
    # Each folder under /data is a bucket.
    command: [serve, s3, /data, --addr, ":8333", --auth-key, "fifofit,${FIFOFIT_SECRET:?}"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8333"]
      interval: 3s
      retries: 40
    volumes: ["store:/data/fifofit"]
    networks: [inside]
    restart: unless-stopped

networks:
  outside: {}
  inside: { internal: true }

volumes:
  api: {}
  database: {}
  store: {}
