import { NOBODY } from "./support/accounts.ts";
import { describeNativeConformance } from "./support/native-conformance.ts";

describeNativeConformance("one id", NOBODY);
