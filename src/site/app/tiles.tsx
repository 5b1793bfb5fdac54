import type { VNode } from 'preact';
import type { BuildState, StepStatus } from '../data.ts';
import { toneOf } from './badges.tsx';

export interface Tile {
  readonly name: string;
  readonly value: string | number;
  readonly tone?: BuildState | StepStatus;
}

/** The figures at the top of a page. A zero has no colour. */
export function Tiles({ tiles }: { tiles: readonly Tile[] }): VNode {
  return (
    <dl class="tiles">
      {tiles.map(({ name, value, tone }) => (
        <div key={name} class={tone && value !== 0 ? `card ${toneOf(tone)}` : 'card'}>
          <dt>{name}</dt>
          <dd>{value.toLocaleString('en')}</dd>
        </div>
      ))}
    </dl>
  );
}
