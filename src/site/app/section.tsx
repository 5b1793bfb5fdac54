import type { ComponentChildren, VNode } from 'preact';

interface SectionProps {
  readonly title: string;
  readonly note?: ComponentChildren;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Section({ title, note, tools, children }: SectionProps): VNode {
  return (
    <section aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        <span class="muted">{note}</span>
        <div class="tools push">{tools}</div>
      </div>
      <div class="card">{children}</div>
    </section>
  );
}

export function TableHead({ names }: { names: readonly string[] }): VNode {
  return (
    <thead>
      <tr>
        {names.map((name) => (
          <th key={name}>{name}</th>
        ))}
      </tr>
    </thead>
  );
}
