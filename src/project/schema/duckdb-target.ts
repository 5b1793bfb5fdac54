import * as z from 'zod';
import { once, optional, values } from './values.ts';

export const duckDbTargetSchema = once(() => {
  const { text, flag, positive, seconds, mapping } = values();
  const attachment = z.strictObject({
    path: text,
    ...optional({ alias: text, type: text, secret: text, read_only: flag, options: mapping }),
  });
  return z.strictObject({
    ...optional({
      type: z.literal('duckdb'),
      path: text.min(1).describe('The database file, from the root of the project, or :memory:.'),
      database: text.describe("The alias of an attachment to build in, if it isn't the file itself."),
      schema: text.min(1).describe('The schema of models that name no other; main by default.'),
      threads: positive.describe('How many nodes are built at once.'),
      memory_limit: text.describe('The most memory that DuckDB may use, such as 2GB.'),
      lock_timeout: seconds.describe('Seconds to wait for another process to release the file; 60 by default.'),
      publish: z
        .enum(['rename', 'in_place'])
        .describe('Whether a run builds in a copy that then replaces the file, or in the file itself.'),
      settings: mapping.describe('DuckDB settings for every session.'),
      config_options: mapping.describe('DuckDB options that are given when the file is opened.'),
      extensions: z
        .array(z.union([text, z.strictObject({ name: text, repo: text.optional() })]))
        .describe('Extensions to install and load.'),
      attach: z.array(attachment).describe('Other databases to attach.'),
      secrets: z.array(mapping).describe('The fields of each CREATE SECRET.'),
      external_root: text.describe('The folder of external models.'),
    }),
  });
});

export type DuckDbSettings = z.output<ReturnType<typeof duckDbTargetSchema>>;
