import table from "./fields.generated.json" with { type: "json" };

/** The field types of Kubernetes 1.34, by model: `!` marks a required field, `[]T` a list and `{}T` a map. */
export const MODELS: Readonly<Record<string, Readonly<Record<string, string>>>> = table;
