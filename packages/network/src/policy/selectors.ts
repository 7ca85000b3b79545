import type { V1LabelSelector } from "@kubernetes/client-node/dist/gen/models/V1LabelSelector.js";

export type Labels = Readonly<Record<string, string>>;

export function selects({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector, labels: Labels): boolean {
  const labelOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const isMet = ({ key, operator, values = [] }: (typeof matchExpressions)[number]): boolean => {
    const value = labelOf(key);
    const isListed = value !== undefined && values.includes(value);
    return (
      { In: isListed, NotIn: !isListed, Exists: value !== undefined, DoesNotExist: value === undefined }[operator] ??
      false
    );
  };
  return Object.entries(matchLabels).every(([key, value]) => labelOf(key) === value) && matchExpressions.every(isMet);
}
