export { type ServerConfig, serverConfigSchema } from "./config.ts";
export { type PluginServer, startPluginServer } from "./server.ts";
