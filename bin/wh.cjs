#!/usr/bin/env node
// Each running query holds one of libuv's threads, and four would starve file access. The size of the pool is read
// before any ES module runs, which is why this launcher is CommonJS.
process.env.UV_THREADPOOL_SIZE ??= '32';
void import('../dist/bin.js');
