export { type ServerConfig, serverConfigSchema } from "./config.ts";
export { checkServer } from "./doctor.ts";
export { type PluginServer, startPluginServer } from "./server.ts";
