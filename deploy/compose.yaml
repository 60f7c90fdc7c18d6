# Two nodes on PostgreSQL, Redis and OpenSearch, on one machine. One node alone needs none of this.
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env && docker compose up --build
# Only the nodes are published, on loopback: put a proxy with TLS before them.
services:
  inkseek:
    build: ..
    restart: unless-stopped
    init: true
    stop_grace_period: 40s
    deploy:
      replicas: 2
    ports:
      - 127.0.0.1:8000-8001:8000
    environment:
      INKSEEK_DATABASE_URL: postgresql://inkseek:${POSTGRES_PASSWORD:?set it in .env}@postgres/inkseek
      INKSEEK_REDIS_URL: redis://redis:6379/0
      INKSEEK_SEARCH_URL: http://opensearch:9200
      INKSEEK_BASE_URL: ${BASE_URL:-}
      INKSEEK_TRUSTED_PROXIES: ${TRUSTED_PROXIES:-}
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      opensearch: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: inkseek
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, inkseek]
      interval: 5s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 30

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true" # nothing outside this file's network can reach it
    volumes:
      - opensearch:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 5s
      retries: 60

volumes:
  postgres:
  redis:
  opensearch:
