export * from "./extension.ts";
export * from "./go-json.ts";
export * from "./tunnel.ts";
export * from "./upstream.ts";
