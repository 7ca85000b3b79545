export { type ServerConfig, serverConfigSchema } from "./config.ts";
export { checkServer } from "./doctor.ts";
export { startPluginServer } from "./server.ts";
