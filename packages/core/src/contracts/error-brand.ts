/**
 * A backend's package brings its own copy of podferry's error classes, which plain `instanceof` would not know. After
 * this, each copy knows the errors of all others. Subclasses keep the usual test.
 */
export function recogniseCopies(errorClass: { readonly prototype: Error }, name: string): void {
  const brand = Symbol.for(`podferry.${name}`);
  Object.defineProperty(errorClass.prototype, brand, { value: true });
  Object.defineProperty(errorClass, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      if (this === errorClass) return value instanceof Error && brand in value;
      return Function.prototype[Symbol.hasInstance].call(this, value);
    },
  });
}
