/** The build swaps this for the launcher's own, since a script compiled from a cache cannot use `import()`. */
export function importModule(url: string): Promise<{ readonly default?: unknown }> {
  return import(url);
}
