import { isData, type Data } from '../../project/data.ts';

// For YAML that nothing has checked.

export function mapping(value: unknown): Data {
  return isData(value) ? value : {};
}

export function mappingsIn(value: unknown): Data[] {
  return [value].flat().filter(isData);
}

/** Exactly the keys of `defaults`, each with its written value if it has one. */
export function shaped(defaults: Data, written: Data): Data {
  return Object.fromEntries(Object.entries(defaults).map(([key, unset]) => [key, written[key] ?? unset]));
}
