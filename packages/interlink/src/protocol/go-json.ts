import { isRecord } from "@podferry/system/json";
import * as z from "zod";
import { type ParseContextInternal, toDotPath } from "zod/v4/core";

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

/** For `safeParse`. Without it zod describes every fault, in hundreds of times the memory that the text took. */
export const FIRST_FAULT: ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** zod reads a record to its end even with `FIRST_FAULT`, so it is given only the first bad entry, if there is one. */
export function stringMap(key: z.ZodString = z.string()): z.ZodType<Record<string, string>> {
  return z.preprocess(
    (map) => {
      if (!isRecord(map)) return map;
      const bad = Object.keys(map).find((name) => typeof map[name] !== "string" || !key.safeParse(name).success);
      return bad === undefined ? map : { [bad]: map[bad] };
    },
    z.record(key, z.string()),
  );
}

/** The first fault, as `field: problem`. It never quotes a value, since values can be secret. */
export function describeFault(error: z.ZodError): string {
  const [issue] = error.issues;
  return `${toDotPath(issue?.path ?? []) || "body"}: ${issue?.message}`;
}
