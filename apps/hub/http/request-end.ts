import type { FastifyReply } from 'fastify';

/** Calls `end` once: when the answer has been sent, or the connection has closed. */
export function onRequestEnd({ raw: response, request }: FastifyReply, end: () => void): void {
  const { socket } = request.raw;
  if (response.closed || socket.destroyed) return queueMicrotask(end);
  if (response.socket) return void response.once('close', end);

  // A pipelined response that still waits for its turn gets no event when the connection closes.
  function endOnce(): void {
    response.off('close', endOnce);
    socket.off('close', endOnce);
    end();
  }
  response.once('close', endOnce);
  socket.setMaxListeners(0).once('close', endOnce);
}
