import { z } from "zod";
import { IMAGE_CACHE_DEFAULTS } from "./settings.ts";

const { maxGiB, maxUnusedDays, maxLayerGiB } = IMAGE_CACHE_DEFAULTS;

/** The keys that every backend with an image cache has. */
export const imageKeys = {
  imageCache: z
    .strictObject({
      maxGiB: z
        .number()
        .positive()
        .default(maxGiB)
        .describe("Past this, the least recently used images that no pod needs are removed."),
      maxUnusedDays: z
        .number()
        .positive()
        .default(maxUnusedDays)
        .describe("An image that has not been used for this long is removed."),
      maxLayerGiB: z.number().positive().default(maxLayerGiB).describe("A layer that expands past this is refused."),
    })
    .prefault({}),
  subordinateIds: z
    .boolean()
    .default(true)
    .describe(
      "Whether containers get real users from /etc/subuid, where the account has some. Otherwise they are emulated.",
    ),
};
