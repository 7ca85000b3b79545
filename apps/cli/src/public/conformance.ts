// The module `podferry/conformance`.
export { type ConformanceOptions, describeBackend } from "@podferry/conformance";
