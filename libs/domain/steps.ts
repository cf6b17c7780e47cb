/** Work that yields between short steps, so that its caller can pause there and let other requests in. */
export type Steps<Result = void> = Generator<void, Result>;

/** Goes through the steps without a pause. */
export function finish<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}
