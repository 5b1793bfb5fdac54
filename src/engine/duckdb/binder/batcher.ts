/** More would gain little, and would keep the other cores waiting for work. */
const BATCH_SIZE = 32;

interface Waiting<Request, Answer> {
  readonly request: Request;
  readonly resolve: (answer: Answer | Promise<Answer>) => void;
}

/**
 * Gathers the requests of one turn of the event loop and answers them together, because most of what a tiny statement
 * costs is spent before and after it is bound. Where `together` has no answer, each request is tried `alone`.
 */
export function batched<Request, Answer>(
  together: (requests: readonly Request[]) => Promise<readonly Answer[] | undefined>,
  alone: (request: Request) => Promise<Answer>,
): (request: Request) => Promise<Answer> {
  const waiting: Waiting<Request, Answer>[] = [];
  const flush = (): void => {
    const batch = waiting.splice(0);
    const answers = batch.length > 1 ? together(batch.map(({ request }) => request)) : Promise.resolve(undefined);
    for (const [index, { request, resolve }] of batch.entries()) {
      resolve(answers.then((all) => all?.[index] ?? alone(request)));
    }
  };
  return (request) =>
    new Promise((resolve) => {
      waiting.push({ request, resolve });
      if (waiting.length === BATCH_SIZE) flush();
      else if (waiting.length === 1) setImmediate(flush);
    });
}
