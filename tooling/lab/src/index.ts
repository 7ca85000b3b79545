export { labLogin } from "./login.ts";
export { canRun, type LabService, type LabTarget, labAvailable, runLab, startLab } from "./services.ts";
export { simulateSlurm } from "./simulated-slurm.ts";
