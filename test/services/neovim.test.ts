import { execFile } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { SHOP } from '../lsp/shop.ts';
import { repository, TestProject } from '../support/project.ts';

const SESSION = `
local seen = {}
local function await(what, condition) assert(vim.wait(120000, condition, 20), what) end
local function ask(method, line, word, more)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(0, 'utf-16'), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 120000))
  return assert(answer.result, vim.inspect(answer))
end

vim.cmd('edit models/largest.sql')
vim.api.nvim_buf_set_lines(0, 0, 1, false, { "select '年' as y, max(totl) as top from {{ ref('all_orders') }}" })
await('an error', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
seen.marked = vim.fn.getline(1):sub(found.col + 1, found.end_col)
seen.offered = vim.tbl_map(function(item) return item.label end, ask('completion', 1, 'totl'))

local range = vim.lsp.util.make_range_params(0, 'utf-16').range
local fix = ask('codeAction', 1, 'totl', { range = range, context = { diagnostics = {} } })[1]
vim.lsp.util.apply_workspace_edit(fix.edit, 'utf-16')
await('no error', function() return #vim.diagnostic.get(0) == 0 end)
seen.hover = ask('hover', 1, 'total').contents.value
seen.definition = vim.fn.fnamemodify(vim.uri_to_fname(ask('definition', 1, 'total')[1].uri), ':.')

vim.lsp.util.apply_workspace_edit(ask('rename', 1, 'total', { newName = 'paid' }), 'utf-16')
vim.cmd('silent wall')
vim.lsp.util.apply_workspace_edit(ask('rename', 1, 'all_orders', { newName = 'every_order' }), 'utf-16')
vim.cmd('silent wall')
io.stdout:write(vim.json.encode(seen))
`;

test("with the manual's lines, Neovim shows an error, mends it, and renames a column and a model", async () => {
  const project = new TestProject(SHOP);
  const home = new TestProject({
    'init.lua': /```lua\n([^]*?)```/.exec(readFileSync(join(repository, 'docs/editor.md'), 'utf8'))![1],
    'session.lua': SESSION,
    wh: `#!/bin/sh\nexec "${process.execPath}" "${join(repository, 'bin/wh.cjs')}" "$@"\n`,
  });
  chmodSync(home.path('wh'), 0o755);
  const args = ['--headless', '-n', '-i', 'NONE', '-u', home.path('init.lua')];
  const { stdout, stderr } = await promisify(execFile)(
    'nvim',
    [...args, '-c', `luafile ${home.path('session.lua')}`, '-c', 'qall!'],
    {
      cwd: project.root,
      env: {
        ...process.env,
        PATH: home.root + delimiter + process.env['PATH'],
        XDG_CACHE_HOME: home.root,
        XDG_DATA_HOME: home.root,
      },
    },
  );

  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout)).toEqual({
    marked: 'totl',
    offered: expect.arrayContaining(['order_id', 'total']),
    hover: expect.stringContaining('DECIMAL(12,2)'),
    definition: 'models/orders.sql',
  });
  expect(project.read('models/largest.sql')).toBe("select '年' as y, max(paid) as top from {{ ref('every_order') }}\n");
  expect(existsSync(project.path('models/all_orders.sql'))).toBe(false);
  await project.ok('run');
  expect(await project.values("select count(paid) from {{ ref('every_order') }}")).toEqual([[2]]);
});
