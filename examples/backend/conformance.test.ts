import { describeBackend } from "podferry/conformance";
import backend from "./dist/backend.js";

describeBackend(backend);
