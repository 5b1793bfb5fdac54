// Test files share a worker and its modules, so a hook at the top of a shared module would serve only the first of them.
const cleanUps: (() => unknown)[] = [];

/** Has the work done whenever a test file ends. What was asked for last is done first. */
export function afterEachFile(work: () => unknown) {
  cleanUps.unshift(work);
}

export async function cleanUp() {
  for (const work of cleanUps) await work();
}
