import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { redact } from '../diagnostics/secrets.ts';
import { installedPath } from '../project/installation.ts';
import type { SiteData } from './data.ts';

/** Their values are wh's own words, which the app relies on. */
const FIXED_KEYS = new Set(['kind', 'state', 'status', 'privacy', 'ending']);

/** Without secrets, and without `<`, so that no text can end the element that it is embedded in. */
export function toJson(data: SiteData): string {
  const safe = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !FIXED_KEYS.has(key) ? redact(value) : value;
  return JSON.stringify(data, safe).replaceAll('<', String.raw`\u003c`);
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#5a5ae6"/><path d="M4 5h8M4 8h8M4 11h5" stroke="#fff" stroke-width="1.6" stroke-linecap="round"/></svg>`;

/** The whole site. Its policy lets only its own script run, and lets it load nothing unless it is `live`. */
export function toPage(json: string, { live }: { live: boolean }): string {
  const [script, style] = [readBundle('app.js'), readBundle('app.css')];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    ...(live ? ["connect-src 'self'"] : []),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wh</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
<div id="app"${live ? ' data-live' : ''}></div>
<noscript>This page needs JavaScript.</noscript>
<script id="data" type="application/json">${json}</script>
<script>${script}</script>
</body>
</html>
`;
}

function readBundle(name: string): string {
  return readFileSync(installedPath('dist', 'site', name), 'utf8');
}

function hashOf(text: string): string {
  return `'sha256-${hash('sha256', text, 'base64')}'`;
}
