import { splitWords } from "./split-words.ts";

// Each reader throws an error that completes the sentence "This annotation …".

export function readName(text: string): string {
  if (/^\w[\w.+@-]*$/.test(text.trim())) return text.trim();
  throw new Error("must be one name of letters, digits and . _ + @ -");
}

const SECONDS_IN = { d: 86_400, h: 3600, m: 60, s: 1 } as const;

export function readDuration(text: string): number {
  const parts = /^(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,7})m)?(?:(\d{1,9})s)?$/.exec(text.trim()) ?? [];
  const seconds = Object.values(SECONDS_IN).reduce((sum: number, unit, i) => sum + unit * Number(parts[i + 1] ?? 0), 0);
  if (seconds === 0) throw new Error("must be a duration with units, such as 90m or 1d12h");
  return seconds;
}

/** Takes only binds, so that allowing mounts does not allow every other option. */
export function readMounts(text: string): string[] {
  const words = splitWords(text);
  const options: string[] = [];
  while (words.length > 0) {
    const word = words.shift() ?? "";
    const [, flag, attached] = /^(--bind|--mount|-B)=?(.*)$/s.exec(word) ?? [];
    const value = flag === undefined ? word : attached || words.shift();
    if (!value || (flag !== "--mount" && !value.startsWith("/"))) {
      throw new Error(`has ${JSON.stringify(word)}; write each mount as --bind /SOURCE:/TARGET, without variables`);
    }
    options.push(`${flag === "--mount" ? flag : "--bind"}=${value}`);
  }
  return options;
}

export function imageName(declared: string, root = ""): string {
  const isWhole = declared.startsWith("/") || declared.includes("://") || declared.startsWith(root);
  const separator = root.endsWith("/") ? "" : "/";
  return (isWhole ? declared : root + separator + declared).replace(/^docker:\/\//, "");
}
