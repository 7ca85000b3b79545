import { WITH_SUBORDINATE_IDS } from "./support/accounts.ts";
import { describeNativeConformance } from "./support/native-conformance.ts";

describeNativeConformance("subordinate ids", WITH_SUBORDINATE_IDS);
