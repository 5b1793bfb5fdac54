import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useCatalog } from '../catalog.ts';
import { Choice } from '../choice.tsx';
import { Section } from '../section.tsx';
import { useKept } from '../visit.ts';

const VIEWS = [
  [false, 'Source'],
  [true, 'Compiled'],
] as const;

export function Sql({ code, compiled }: { code: string; compiled: string | undefined }): VNode {
  const { day } = useCatalog().data;
  const [wantsCompiled, setWantsCompiled] = useKept('compiled', false);
  const [copied, setCopied] = useState<string>();
  const isCompiled = wantsCompiled && compiled !== undefined;
  const text = isCompiled ? compiled : code;
  const tools = (
    <>
      {compiled !== undefined && <Choice label="SQL" options={VIEWS} value={isCompiled} onChange={setWantsCompiled} />}
      {isSecureContext && (
        <button
          type="button"
          class="button"
          onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}
        >
          {copied === text ? 'Copied' : 'Copy'}
        </button>
      )}
    </>
  );
  return (
    <Section title="SQL" note={isCompiled && day ? `for ${day}` : undefined} tools={tools}>
      <div class="sql">
        <pre class="numbers" aria-hidden="true">
          {text
            .split('\n')
            .map((_, index) => `${index + 1}\n`)
            .join('')}
        </pre>
        <pre tabIndex={0}>
          <code>{highlight(text)}</code>
        </pre>
      </div>
    </Section>
  );
}

const KEYWORDS = `all and anti any as asc between by case cast cross cube current desc distinct else end except exclude
  exists false filter following from full group grouping having ilike in inner intersect interval is join lateral left
  like limit not null nulls on or order outer over partition pivot preceding qualify range recursive right rollup rows
  select semi sets then true unbounded union unpivot using values when where window with`.split(/\s+/);

const TOKENS = new RegExp(
  [
    String.raw`(?<comment>--.*|/\*[^]*?(?:\*/|$)|\{#[^]*?(?:#\}|$))`,
    String.raw`(?<jinja>\{[{%][^]*?(?:[}%]\}|$))`,
    String.raw`(?<text>'(?:\{\{[^{}]*\}\}|[^'])*'?)`,
    String.raw`"[^"\n]*"`,
    String.raw`(?<![\w.])(?<keyword>${KEYWORDS.join('|')})\b`,
    String.raw`\b(?<number>\d+(?:\.\d+)?)\b`,
    String.raw`\b(?<call>\w+)(?=\()`,
  ].join('|'),
  'gi',
);

const LONGEST_HIGHLIGHTED = 200_000;

function highlight(sql: string): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const { 0: token, index, groups = {} } of sql.slice(0, LONGEST_HIGHLIGHTED).matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    parts.push(sql.slice(done, index), <span class={kind && `sql-${kind}`}>{token}</span>);
    done = index + token.length;
  }
  return [...parts, sql.slice(done)];
}
