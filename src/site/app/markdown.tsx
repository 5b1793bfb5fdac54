import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';

const parser = new MarkdownIt({ html: false, linkify: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (url) => /^(https?:|mailto:)/i.test(url);

/** Made from the parser's tokens as elements and text. No string ever becomes HTML. */
export function Markdown({ text }: { text: string }): VNode {
  return (
    <div class="prose" dir="auto">
      {toElements(parser.parse(text, {}))}
    </div>
  );
}

/** What a reader sees of the text, on one line. */
export function plainText(text: string): string {
  const wordsOf = ({ type, children, content, block }: Token): string =>
    children?.map(wordsOf).join('') ?? (block || type.endsWith('break') ? `${content} ` : content);
  return parser.parse(text, {}).map(wordsOf).join('').replace(/\s+/g, ' ').trim();
}

function toElements(tokens: readonly Token[]): ComponentChild[] {
  const open: { token: Token; before: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, before: children });
      children = [];
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    if (closed) {
      closed.before.push(container(closed.token, children));
      children = closed.before;
    } else children.push(leaf(token));
  }
  return children;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === 'a') return link(token.attrGet('href'), children);
  if (token.tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  if (token.tag !== 'table') return h(token.tag, { style: token.attrGet('style') ?? undefined }, children);
  return (
    <div class="scrolls" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return toElements(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{token.content}</pre>;
    case 'softbreak':
      return '\n';
    case 'hardbreak':
    case 'hr':
      return h(token.tag, null);
    case 'image':
      // The page loads nothing, so a picture is a link to itself.
      return link(token.attrGet('src'), token.content || token.attrGet('src'));
    default:
      return token.content;
  }
}

function link(url: string | number | null, children: ComponentChild): VNode {
  return (
    <a href={String(url)} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
