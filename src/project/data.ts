/** A mapping of plain data, as YAML and JSON give it. */
export type Data = Readonly<Record<string, unknown>>;

export function isData(value: unknown): value is Data {
  return (
    typeof value === 'object' &&
    value !== null &&
    [Object.prototype, null].includes(Object.getPrototypeOf(value) as object)
  );
}

export function omit(data: Data, keys: readonly string[]): Data {
  return Object.fromEntries(Object.entries(data).filter(([key]) => !keys.includes(key)));
}

/** Without the keys that are written with nothing after them. */
export function stated<T extends object>(data: T): { [Key in keyof T]: Exclude<T[Key], null> } {
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null && value !== undefined)) as never;
}
