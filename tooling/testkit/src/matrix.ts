/** `pnpm test:matrix` runs every case on every variant. Other runs give a variant only the cases in which it differs. */
export const IS_FULL_MATRIX = process.env.TEST_MATRIX === "full";
