# `docker compose up --build` investigates the demo case. See docs/installing.md.
x-probative: &probative
  build: .
  image: probative
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - logs:/work/logs
    # Scratch can hold gigabytes, so it is on disk.
    - /var/tmp

# The `queue` profile shares a fleet among workers. See docs/fleets.md.
x-fleet: &fleet
  <<: *probative
  profiles: [queue]
  networks: [queue]
  environment:
    PROBATIVE_QUEUE: redis://valkey:6379
  volumes:
    - ${EVIDENCE:-./evidence}:/fleet/evidence:ro
    - ${OUT:-./logs/fleet}:/fleet/out
    - ${KEY:-./case.key}:/case.key:ro
    - /var/tmp

services:
  probative:
    <<: *probative
    network_mode: none

  valkey:
    image: docker.io/valkey/valkey:8-alpine
    profiles: [queue]
    networks: [queue]
    command: [valkey-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

  worker:
    <<: *fleet
    command: [worker, --root, /fleet, --key-file, /case.key]
    restart: unless-stopped
    deploy:
      replicas: 2
    depends_on:
      valkey: { condition: service_healthy }

  fleet:
    <<: *fleet
    command: [fleet, /fleet/evidence, --out, /fleet/out, --key-file, /case.key]
    depends_on: [worker]

networks:
  queue:
    internal: true

volumes:
  logs:
