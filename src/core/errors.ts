/** Why a stage broke. A known failure names one of these, so that it excuses no other. */
export const ERROR_CLASSES = [
  'exit',
  'crash',
  'timeout',
  'input',
  'output',
  'metrics',
  'requirement',
  'dependency',
  'interrupted',
] as const;

export type ErrorClass = (typeof ERROR_CLASSES)[number];

/** A stage could not do its job. The message gives the place, the cause and the next step. */
export class StageError extends Error {
  override name = 'StageError';
  readonly errorClass: ErrorClass;

  constructor(errorClass: ErrorClass, message: string, options?: ErrorOptions) {
    super(message, options);
    this.errorClass = errorClass;
  }
}

/** Bad usage, configuration or input: the user can put it right. */
export class InputError extends StageError {
  override name = 'InputError';

  constructor(message: string, options?: ErrorOptions) {
    super('input', message, options);
  }
}

/** An error as plain data, which can cross to another thread or process. */
export interface Failure {
  errorClass: ErrorClass;
  message: string;
  stack?: string;
}

export function toFailure(error: unknown): Failure {
  if (!(error instanceof Error)) return { errorClass: 'crash', message: String(error) };
  const errorClass = error instanceof StageError ? error.errorClass : 'crash';
  return { errorClass, message: error.message, stack: error.stack };
}

export function fromFailure({ errorClass, message, stack }: Failure): StageError {
  const error = errorClass === 'input' ? new InputError(message) : new StageError(errorClass, message);
  if (stack) error.stack = stack;
  return error;
}
