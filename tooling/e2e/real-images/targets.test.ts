import { labAvailable, labLogin, startLab } from "@podferry/lab";
import { describeTarget } from "../src/real-images/describe-target.ts";

const images = labAvailable("real images", "images") ? await startLab("images") : () => "";
const local = () => ({ type: "local" });
const batch = (type) => (lab) => ({ type, ssh: labLogin(lab), workDir: `${lab("LAB_SSH_WORKDIR")}/real-images` });

describeTarget("Docker", "docker", (lab) => ({ type: "docker", host: lab("DOCKER_HOST") }));
describeTarget("local with one id", "images", local, { uid: 65534 });
describeTarget("local with subordinate ids", "images", local, {
  uid: Number(images("LAB_IDS_UID")),
  gid: Number(images("LAB_IDS_GID")),
});
describeTarget("Slurm", "slurm", batch("slurm"));
describeTarget("HTCondor", "htcondor", batch("htcondor"));
