const MAX_WARNINGS = 10;

/** Passes on the first warnings about one text, so that a fault on every line does not bury the answer. */
export function firstWarnings(warn: (message: string) => void): (message: string) => void {
  let count = 0;
  return (message) => {
    if (++count <= MAX_WARNINGS) warn(message);
    else if (count === MAX_WARNINGS + 1) warn(`only the first ${MAX_WARNINGS} warnings are shown`);
  };
}
