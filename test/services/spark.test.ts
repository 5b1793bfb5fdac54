import { afterAll, beforeAll, describe } from 'vitest';
import { databaseSources } from './spark/databases.ts';
import { environments } from './spark/environments.ts';
import { faults } from './spark/faults.ts';
import { fileSources } from './spark/files.ts';
import { hiveModels } from './spark/hive.ts';
import { importedWarehouse } from './spark/imported.ts';
import { kindsOfModel } from './spark/kinds.ts';
import { library } from './spark/library.ts';
import { lifecycle } from './spark/lifecycle.ts';
import { referenceOnCluster, referenceWarehouse } from './spark/reference.ts';
import { type Spark, startSpark } from './spark/server.ts';

const home = process.env['SPARK_HOME'] ?? '';
const MINUTE = 60_000;

// One file, so that one server does for all: it takes a while to start, and longer to warm up.
describe.skipIf(home === '')('on Spark, given SPARK_HOME', { timeout: 15 * MINUTE }, () => {
  let server: Spark;
  const spark = () => server;
  beforeAll(async () => void (server = await startSpark(home)), 5 * MINUTE);
  afterAll(() => server?.stop());

  describe('macros', () => library(spark));
  describe('models', () => kindsOfModel(spark));
  describe('HiveQL', () => hiveModels(spark));
  describe('files', () => fileSources(spark));
  describe('databases', () => databaseSources(spark));
  describe('faults', () => faults(spark));
  describe('the life of a warehouse', () => lifecycle(spark));
  describe('a warehouse imported from Hive scripts', () => importedWarehouse(spark));
  describe('environments', () => environments(spark));
  describe('the reference warehouse', () => referenceWarehouse(spark));
});

// It takes as long as all the others together.
describe.runIf(home && process.env['SPARK_CLUSTER'])(
  'on a cluster, given SPARK_CLUSTER too',
  { timeout: 60 * MINUTE },
  () => referenceOnCluster(home),
);
