import * as z from 'zod';

/** Schemas are built on first use, since a command may need few of them. */
export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

type Nullish<Shape extends Record<string, z.ZodType>> = {
  [Key in keyof Shape]: z.ZodOptional<z.ZodNullable<Shape[Key]>>;
};

/** Each key may be left out, or written with nothing after it. */
export function optional<Shape extends Record<string, z.ZodType>>(shape: Shape): Nullish<Shape> {
  return Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, schema.nullish()])) as Nullish<Shape>;
}

/** What `env_var` gives is text, so the text of a boolean or a number counts as one. */
function orItsText<T>(schema: z.ZodType<T>, pattern: RegExp, read: (text: string) => unknown): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' && pattern.test(value) ? read(value) : value), schema);
}

export const values = once(() => {
  const text = z.string();
  const texts = z.array(text);
  const number = (schema: z.ZodNumber): z.ZodType<number> => orItsText(schema, /^\d+(\.\d+)?$/, Number);
  return {
    text,
    texts,
    oneOrMany: z.union([text, texts]),
    /** Such as a version, or a column named 2024. */
    label: z.union([text, z.number().transform(String)]),
    flag: orItsText(z.boolean(), /^(true|false)$/i, (written) => written.toLowerCase() === 'true'),
    count: number(z.int().nonnegative()),
    positive: number(z.int().positive()),
    seconds: number(z.number().nonnegative()),
    mapping: z.record(text, z.unknown()),
    anything: z.unknown(),
  };
});

export const quotingSchema = once(() => {
  const flag = values()
    .flag.nullish()
    .transform((quoted) => quoted ?? undefined)
    .optional();
  return z.strictObject({ database: flag, schema: flag, identifier: flag, column: flag });
});
