// The site's browser app shares this file, so it imports nothing.

/** What people are shown, from the state that matters least to the one that matters most. */
export const SHOWN_STATES = [
  'expired',
  'built',
  'archived',
  'late copy',
  'older code',
  'older input',
  'missing',
  'stale',
  'failed',
] as const;

export type ShownState = (typeof SHOWN_STATES)[number];
