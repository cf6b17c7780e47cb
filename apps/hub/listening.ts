/** Names the address and the cause if `listen` fails. */
export async function listening<T>(
  { host, port }: { host: string; port: number },
  listen: (host: string) => Promise<T>,
  flag = '--port',
): Promise<T> {
  try {
    // Given no host, Node binds ::, or 0.0.0.0 on a kernel without IPv6, where asking for :: would fail.
    return await listen(host === '::' ? '' : host);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? `the port is in use; choose another with ${flag}` : message;
    throw new Error(`cannot listen on ${host}:${port}: ${reason}`, { cause: error });
  }
}
