# Any Debian 12 image will do.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM ${BASE}

# The allowlisted binaries, and bubblewrap for containers that let it work.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      binutils bubblewrap ca-certificates file foremost libesedb-utils procps python3-venv \
      regripper sleuthkit tshark \
 && rm -rf /var/lib/apt/lists/*

# Deno's makers publish it on PyPI too, which spares the image a copy of Node.
RUN python3 -m venv /opt/tools \
 && /opt/tools/bin/pip install --no-cache-dir deno==2.9.6 plaso==20260720 volatility3==2.28.2

RUN useradd --create-home --uid 1000 probative \
 && install --directory --owner probative /opt/deno /work /work/logs

ENV PATH=/opt/probative/bin:/opt/tools/bin:$PATH \
    DENO_DIR=/opt/deno \
    DENO_NO_UPDATE_CHECK=1 \
    PROBATIVE_CONTAINER=1

COPY . /opt/source
RUN deno run -A --config /opt/source/deno.json /opt/source/.ci/install.ts --root /opt/probative \
 && chown --recursive probative /opt/deno

USER probative
WORKDIR /work
# The demo proves the image and fills the code caches. Exit code 2 means that it found something.
RUN (probative investigate --out /tmp/demo || test $? = 2) && rm -r /tmp/demo

ENTRYPOINT ["probative"]
CMD ["investigate"]
