/** The suite adds a rewrite rule from this name, for an image that has only one spelling. */
export const REWRITTEN_NAME = "alias.invalid/image:1";

/** Another name for the same image: enough to count as a change, with nothing more to pull. */
export function imageAlias(image: string): string {
  if (image.startsWith("/")) return `/.${image}`;
  return image.includes("/") ? REWRITTEN_NAME : `docker.io/library/${image}`;
}
