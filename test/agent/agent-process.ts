import { BINARY, cleanEnvironment } from '../support/hub.js';
import { Service } from '../support/service.js';

/** A `fleetgauge agent` process. It counts as started once it has logged `readyWhen`. */
export function agentProcess(args: string[], token: string, readyWhen = 'agent started', variables = {}) {
  return new Service(
    process.execPath,
    [BINARY, 'agent', ...args],
    ({ output }) => output.includes(readyWhen),
    {
      env: cleanEnvironment({ FLEETGAUGE_TOKEN: token, ...variables }),
    },
  );
}
