import { describeTarget } from "../src/real-images/describe-target.ts";

describeTarget("Docker", "docker", (lab) => ({ type: "docker", host: lab("DOCKER_HOST") }));
