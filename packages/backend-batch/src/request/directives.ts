import { splitWords } from "./split-words.ts";

interface Directives {
  readonly kept: readonly string[];
  /** The names of those that podferry sets itself, and whose loss does the job no harm. */
  readonly dropped: readonly string[];
}

/** Throws an error that completes the sentence "This text …". */
type DirectiveReader = (text: string, author: "config" | "pod") => Directives;

const pairs = (text: string): Map<string, string> =>
  new Map(text.split(" ").map((pair) => [pair[0] ?? "", pair.slice(2)]));

const SHORT_WITH_VALUE = pairs(
  "a:array A:account b:begin B:extra-node-info c:cpus-per-task C:constraint d:dependency D:chdir e:error F:nodefile " +
    "G:gpus i:input J:job-name L:licenses m:distribution M:clusters n:ntasks N:nodes o:output p:partition q:qos " +
    "S:core-spec t:time w:nodelist x:exclude",
);
const SHORT_ALONE = pairs("h:help H:hold k:no-kill O:overcommit Q:quiet s:oversubscribe v:verbose V:version W:wait");
const SBATCH_DROPPED = "job-name output error chdir workdir open-mode requeue no-requeue parsable quiet".split(" ");
// These would run something else, run it twice or elsewhere, submit nothing, or read a file on the submit host.
const SBATCH_REFUSED =
  "array bbf clusters container export-file gid help hold input nodefile test-only uid usage version wait wrap".split(
    " ",
  );

function sbatchOptions(words: readonly string[]): { name: string; value?: string }[] {
  const options: { name: string; value?: string }[] = [];
  for (const word of words) {
    const last = options.at(-1);
    const long = /^--([a-z][\w-]*)(?:=(.*))?$/s.exec(word);
    const [letter, rest] = word[0] === "-" ? [word[1] ?? "", word.slice(2)] : ["", ""];
    const short = SHORT_WITH_VALUE.get(letter) ?? (rest === "" ? SHORT_ALONE.get(letter) : undefined);
    if (long?.[1]) options.push({ name: long[1], value: long[2] });
    else if (short) options.push({ name: short, value: rest || undefined });
    else if (word[0] !== "-" && last && last.value === undefined) last.value = word;
    else throw new Error(`has ${JSON.stringify(word)}, which is no sbatch option; write each as --name=value`);
  }
  return options;
}

/** Each option comes out as one word that begins with two dashes, so none can be taken for the script. */
export const readSbatchOptions: DirectiveReader = (text) => {
  const [kept, dropped]: [string[], string[]] = [[], []];
  for (const { name, value } of sbatchOptions(splitWords(text))) {
    // sbatch takes any abbreviation of an option's name. These two are whole, though they begin like others.
    const among = (names: readonly string[]): string | undefined =>
      names.find((full) => name !== "bb" && name !== "export" && full.startsWith(name));
    const [refused, ours] = [among(SBATCH_REFUSED), among(SBATCH_DROPPED)];
    if (refused === "clusters") throw new Error("has --clusters; remove it, and set backend.cluster");
    if (refused) throw new Error(`has --${refused}, with which a pod would not run as one job; remove it`);
    if (ours) dropped.push(`--${ours}`);
    else kept.push(value === undefined ? `--${name}` : `--${name}=${value}`);
  }
  return { kept, dropped };
};

// Submit commands have many aliases, and a job attribute of the same meaning overrides each.
const CONDOR_OURS =
  /^(podferry.*|(std)?(in|out|err)|input|output.*|error|(user|dagmannodes|dagman)?log|executable|.*cmd|shell|arg(ument)?s2?|iwd|initialdir|(job)?universe|machinecount|parallelshutdownpolicy|(should|whento)?transfer(?!plugins).*|stream.*|spoolonevict|wantioproxy|leave(job)?inqueue|onexit.*|(job)?maxretries|retryuntil|successexitcode|hold|jobstatus|numjobstarts|.*killsig|queue|maxidle|maxmaterialize)$/;
const CONDOR_FOR_PODS =
  /^(request_\w+|require_gpus|gpus_\w+|requirements|rank|priority|nice_user|concurrency_limits|accounting_group(_user)?|allowed_(job|execute)_duration|batch_name|description)$/i;
const ATTRIBUTES_NOT_FOR_PODS = /^(env.*|x509.*|.*token.*|.*file.*|.*plugin.*|.*cred.*|oauth.*|owner|user|.*dir)$/;

export const readSubmitCommands: DirectiveReader = (text, author) => {
  const lines = text.split(/\r?\n/).map((line) => line.trim());
  const kept = lines.flatMap((line) => {
    if (line === "" || line.startsWith("#")) return [];
    const [, attribute, name = "", value = ""] = /^(\+|my\.)?([a-z]\w*)\s*=\s*([^\0]*[^\0\\])$/i.exec(line) ?? [];
    if (name === "" || value.includes("\r")) {
      throw new Error(`has ${JSON.stringify(line)}, which is not of the form name = value`);
    }
    const bare = name.toLowerCase().replaceAll("_", "");
    if (CONDOR_OURS.test(bare) || (attribute && bare === "requirements")) {
      throw new Error(`sets ${name}, which podferry must set itself; remove it`);
    }
    if (author === "pod" && (attribute ? ATTRIBUTES_NOT_FOR_PODS.test(bare) : !CONDOR_FOR_PODS.test(name))) {
      throw new Error(`sets ${name}, which only podferry's config may; ask for a preset that has it`);
    }
    if (author === "pod" && value.includes("$")) throw new Error("has a $, which HTCondor would expand; remove it");
    return [`${attribute ? "My." : ""}${name} = ${value}`];
  });
  return { kept, dropped: [] };
};
