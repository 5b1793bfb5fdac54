import { render } from 'preact';
import type { SiteData } from '../data.ts';
import { App } from './app.tsx';

const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as SiteData;
const root = document.getElementById('app');
if (root) render(<App initial={data} live={root.hasAttribute('data-live')} />, root);
