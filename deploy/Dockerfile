# From the root of a checkout: ./podferry --version && docker build -f deploy/Dockerfile -t podferry .
# The first command builds the bundle, which is the same for every architecture and needs no node_modules.
ARG BASE_IMAGE=node:24-bookworm-slim
FROM $BASE_IMAGE
COPY package.json LICENSE /opt/podferry/
COPY apps/cli/dist /opt/podferry/apps/cli/dist
RUN mkdir -p /usr/local/bin /var/lib/podferry && chown 1000:1000 /var/lib/podferry \
  && ln -s /opt/podferry/apps/cli/dist/main.js /usr/local/bin/podferry
USER 1000:1000
ENV XDG_STATE_HOME=/var/lib
VOLUME /var/lib/podferry
EXPOSE 10250 10251
ENTRYPOINT ["podferry"]
CMD ["--help"]
