export * from "./extension.ts";
export * from "./go-json.ts";
export * from "./stock.ts";
export * from "./tunnel.ts";
