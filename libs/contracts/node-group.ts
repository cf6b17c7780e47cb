import { z } from 'zod';

export const nodeGroupName = z
  .string()
  .regex(
    /^[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?$/,
    'a node group name has 1 to 253 lower-case letters, digits, "-" and ".", and starts and ends with a letter or digit',
  );
