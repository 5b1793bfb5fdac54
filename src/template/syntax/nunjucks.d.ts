// nunjucks ships no types for its parser. These cover the part that wh builds on.

declare module 'nunjucks/src/parser.js' {
  class Parser<Token, Expression, Statement> {
    constructor(tokens: { nextToken(): Token | null });
    /** The tags that end the body being parsed. */
    protected breakOnBlocks: readonly string[] | null;
    protected nextToken(): Token | null;
    protected peekToken(): Token | null;
    protected skip(type: string): boolean;
    protected skipValue(type: string, value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected parseExpression(): Expression;
    protected parseInlineIf(): Expression;
    protected parseOr(): Expression;
    protected parseIn(): Expression;
    protected parseStatement(): Statement | null;
    protected advanceAfterVariableEnd(): void;
    protected parseUntilBlocks(...tags: readonly string[]): { readonly children: readonly Statement[] };
    parseAsRoot(): { readonly children: readonly Statement[] };
  }
  const parser: { readonly Parser: typeof Parser };
  export default parser;
}
