// `kubectl cluster-info dump` prints each container's log among its lists, between a START and an END line. A log may
// hold anything, JSON included, and need not end with a line break.

const START = '\n==== START logs for ';
const MAX_MARKER_LENGTH = 1024;

/** The text without the logs. */
export async function* withoutContainerLogs(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  /** What may be the first part of a marker. */
  let held = '';
  /** The marker that ends the log which is being skipped. */
  let end: string | undefined;
  for await (const chunk of chunks) {
    let text = held + chunk;
    for (;;) {
      if (end) {
        const at = text.indexOf(end);
        if (at < 0) {
          held = text.slice(-end.length);
          break;
        }
        text = text.slice(at + end.length);
        end = undefined;
      }
      const start = text.indexOf(START);
      const lineEnd = start < 0 ? -1 : text.indexOf('\n', start + 1);
      if (lineEnd < 0) {
        const lastLine = text.lastIndexOf('\n');
        const isHeld = lastLine >= 0 && text.length - lastLine < MAX_MARKER_LENGTH;
        held = isHeld ? text.slice(lastLine) : '';
        yield isHeld ? text.slice(0, lastLine) : text;
        break;
      }
      yield text.slice(0, start);
      end = text
        .slice(start + 1, lineEnd)
        .trimEnd()
        .replace('START', 'END');
      text = text.slice(lineEnd);
    }
  }
  if (end) throw new Error("is cut short: it ends in the middle of a container's log");
  yield held;
}
