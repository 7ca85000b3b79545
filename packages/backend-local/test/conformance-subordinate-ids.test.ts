import { WITH_SUBORDINATE_IDS } from "./support/accounts.ts";
import { describeNativeConformance } from "./support/native-conformance.ts";

describeNativeConformance("subordinate ids", WITH_SUBORDINATE_IDS, [
  "exec",
  "image-users",
  "image-user-group",
  "image-run-as",
  "image-run-as-group",
  "image-owners",
  "image-layers",
  "image-volumes",
  "volume-kinds",
  "volume-size-limit",
  "users",
  "not-root",
  "hardened",
  "recovery",
]);
