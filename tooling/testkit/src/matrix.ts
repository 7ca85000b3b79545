/** `pnpm test:matrix` runs every case on every variant. Other runs give a variant only the cases in which it differs. */
export const IS_FULL_MATRIX = process.env.TEST_MATRIX === "full";

/** Repeats of a test on a further site, backend or launcher, which only the full matrix makes. */
export function inFullMatrix<Variant>(...variants: Variant[]): Variant[] {
  return IS_FULL_MATRIX ? variants : [];
}
