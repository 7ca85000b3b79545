export { canRun, type LabService, labAvailable, runLab, startLab } from "./services.ts";
