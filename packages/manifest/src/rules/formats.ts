import { isIP } from "node:net";
import type { Format } from "../field.ts";

function pattern(shape: RegExp, maxLength: number, description: string): Format {
  return (text) => {
    if (text.length > maxLength) return `must have at most ${maxLength} characters`;
    return shape.test(text) ? undefined : `must be ${description}`;
  };
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const ENDS = "beginning and ending with a letter or digit";

export const dnsLabel = pattern(new RegExp(`^${LABEL}$`), 63, `lower-case letters, digits and "-", ${ENDS}`);

export const dnsSubdomain = pattern(
  new RegExp(`^${LABEL}(\\.${LABEL})*$`),
  253,
  `lower-case letters, digits, "-" and ".", ${ENDS}`,
);

export const labelValue = pattern(
  /^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$/,
  63,
  `letters, digits, "-", "_" and ".", ${ENDS}`,
);

/** Stricter than the API server, which makes UIDs itself: ours name directories. */
export const uid = pattern(/^[A-Za-z0-9][-\w]*$/, 128, 'letters, digits, "-" and "_"');

export const dataKey = pattern(
  /^(?!\.$|\.\.)[-\w.]+$/,
  253,
  'letters, digits, "-", "_" and ".", not beginning with ".."',
);

export const envName = pattern(/^[ -<>-~]+$/, Number.POSITIVE_INFINITY, 'printable ASCII without "="');

export const headerName = pattern(/^[-A-Za-z0-9]+$/, Number.POSITIVE_INFINITY, 'letters, digits and "-"');

export const sysctlName = pattern(/^[a-z0-9]([-\w./]*[a-z0-9])?$/, 253, "a name such as net.core.somaxconn");

export const portName = pattern(
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  15,
  'a port name: lower-case letters, digits and single "-", with at least one letter (a number takes no quotes)',
);

export const quantity = pattern(
  /^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/,
  64,
  "a quantity, such as 250m, 1.5, 64Mi or 2G",
);

export const qualifiedName: Format = (text) => {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  if (name === "") return "must end with a name";
  return (slash < 0 ? undefined : dnsSubdomain(text.slice(0, slash))) ?? labelValue(name);
};

export const ipAddress: Format = (text) => (isIP(text) === 0 ? "must be an IP address" : undefined);

export const withoutBacksteps: Format = (text) =>
  text.split("/").includes("..") ? 'must not contain ".." as a part' : undefined;

export const descendingPath: Format = (text) => (text.startsWith("/") ? "must be relative" : withoutBacksteps(text));

/** Names that begin with ".." belong to the volume's own layout. */
export const projectedPath: Format = (text) =>
  descendingPath(text) ?? (text.startsWith("..") ? 'must not begin with ".."' : undefined);
