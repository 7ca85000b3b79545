import * as z from "zod";
import { toDotPath } from "zod/v4/core";

/** An object as Go reads one: keys in any letter case, `null` for a key that is left out, and other keys skipped. */
export function goObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const spellings = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  return z.preprocess((value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const known = Object.entries(value).flatMap(([key, field]) => {
      const spelling = spellings.get(key.toLowerCase());
      return spelling === undefined || field === null ? [] : [[spelling, field]];
    });
    return Object.fromEntries(known);
  }, z.object(shape));
}

/** Go writes an empty list as `null`. */
export function goList<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** The first fault, as `field: problem`. It never quotes a value, since values can be secret. */
export function describeFault(error: z.ZodError): string {
  const [issue] = error.issues;
  return `${toDotPath(issue?.path ?? []) || "body"}: ${issue?.message}`;
}
