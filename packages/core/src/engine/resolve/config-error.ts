/** A container's environment or a volume cannot be built from the pod's objects. The message holds no secret value. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
}
