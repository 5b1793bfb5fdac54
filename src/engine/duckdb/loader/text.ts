import { quoteText } from '../dialect.ts';

export function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${quoteText(pattern)})`;
}

const STRPTIME: Readonly<Record<string, string>> = {
  yyyy: '%Y',
  yy: '%y',
  MMM: '%b',
  MM: '%m',
  M: '%m',
  dd: '%d',
  d: '%d',
  HH: '%H',
  H: '%H',
  hh: '%I',
  h: '%I',
  mm: '%M',
  ss: '%S',
  a: '%p',
  '%': '%%',
};

export function parseTime(text: string, format: string): string {
  const specifiers = format.replace(/([yMdHhmsSa])\1*|%/g, (field) => STRPTIME[field] ?? '%f');
  return `try_strptime(${text}, ${quoteText(specifiers)})`;
}
