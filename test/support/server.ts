import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A loopback server for one test. `answer` also gets the number of earlier requests. */
export async function serve(answer, onEnd = onTestFinished) {
  const requests = [];
  const server = createServer((request, response) => answer(request, response, requests.push(request) - 1));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onEnd(() => {
    server.closeAllConnections();
    server.close();
  });
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Sends a file as a well-behaved server would, but only `mostBytes` of it before the connection breaks or goes silent. */
export function sendFile(request, response, content, { etag = '"1"', mostBytes = Infinity, stalls = false } = {}) {
  const isCurrent = (request.headers['if-range'] ?? etag) === etag;
  const start = Number((isCurrent && /^bytes=(\d+)-$/.exec(request.headers.range)?.[1]) || 0);
  const range = start > 0 && { 'content-range': `bytes ${start}-${content.length - 1}/${content.length}` };
  response.writeHead(range ? 206 : 200, { 'content-length': content.length - start, ...(etag && { etag }), ...range });
  if (start + mostBytes >= content.length) response.end(content.subarray(start));
  else
    response.write(
      content.subarray(start, start + mostBytes),
      () => stalls || setTimeout(() => response.destroy(), 20),
    );
}
