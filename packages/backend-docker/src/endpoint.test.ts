import { expect, test } from "vitest";
import { findEndpoint } from "./endpoint.ts";

const find = (config, env = {}) => findEndpoint(config, (path) => path, env).options;

test("the config outranks DOCKER_HOST", () => {
  const env = { DOCKER_HOST: "tcp://docker.test" };
  expect(find({}, env)).toMatchObject({ protocol: "http", host: "docker.test", port: 2375 });
  expect(find({ host: "unix:///a.sock" }, env)).toMatchObject({ host: undefined, socketPath: "/a.sock" });
});

test.each([
  [{ host: "/var/run/docker.sock" }, {}, "backend.host"],
  [{}, { DOCKER_HOST: "ssh://docker.test" }, "DOCKER_HOST: ssh:// is not supported"],
  [{ host: "tcp://docker.test" }, { DOCKER_CERT_PATH: "/missing" }, "/missing/ca.pem"],
  [{ host: "unix:///a.sock", tls: {} }, {}, "backend.tls"],
])("%j with %j is refused", (config, env, message) => {
  expect(() => find(config, env)).toThrow(message);
});
