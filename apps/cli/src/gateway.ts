// A bundle of its own, since a cluster runs one of these for each remote pod.
import { gatewayMain } from "@podferry/network/gateway";

gatewayMain(process.argv.slice(3));
