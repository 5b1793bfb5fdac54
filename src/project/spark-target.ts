import * as z from 'zod';

/** Values from `env_var` arrive as text. */
const flag = z.union([z.boolean(), z.stringbool()]);
const text = z.union([z.string(), z.number()]).transform(String);
const seconds = z.coerce.number().nonnegative();

const settings = z.strictObject({
  type: z.literal('spark'),
  host: z.string().min(1).default('127.0.0.1').describe('Where the Thrift server listens.'),
  port: z.coerce.number().int().min(1).max(65_535).default(10_000),
  user: text.optional(),
  password: text.optional(),
  auth: z
    .enum(['NONE', 'LDAP', 'CUSTOM', 'NOSASL'])
    .optional()
    .describe("The server's hive.server2.authentication. All but NOSASL send the user and the password."),
  tls: flag.default(false).describe("Encrypts the connection and verifies the server's certificate."),
  tls_ca: z.string().optional().describe('A PEM file with the authority to trust. Needs `tls`.'),
  schema: z.string().min(1).default('default').describe('The database of models that name no other.'),
  threads: z.coerce.number().int().positive().optional(),
  file_format: z.enum(['parquet', 'orc']).default('parquet'),
  compression: z.enum(['none', 'snappy', 'gzip', 'zlib', 'lz4', 'zstd']).optional(),
  location: z.string().min(1).optional().describe('The folder under which new databases are stored.'),
  settings: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .default({})
    .describe('Spark settings for every session.'),
  lock_timeout: seconds.default(600).describe('Seconds to wait for another run to end.'),
  lock_lease: seconds.min(2).default(60).describe('Seconds of silence after which another run counts as killed.'),
});

/** A target of `type: spark`: a Spark Thrift server, and how tables are stored there. */
export const sparkTarget = settings
  .refine(({ tls, tls_ca }) => tls || tls_ca === undefined, { path: ['tls_ca'], error: 'It needs tls: true.' })
  .refine(({ auth, password }) => auth !== 'NOSASL' || !password, {
    path: ['password'],
    error: 'A server with auth: NOSASL takes no password.',
  })
  .refine(({ file_format, compression }) => compression !== (file_format === 'orc' ? 'gzip' : 'zlib'), {
    path: ['compression'],
    error: 'Parquet has gzip, and ORC has zlib.',
  });

export type SparkTarget = z.output<typeof sparkTarget>;
