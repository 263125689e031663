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

services:
  probative:
    <<: *probative
    network_mode: none

volumes:
  logs:
