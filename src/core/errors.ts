/** Why a stage broke. A known failure names one of these, so that it excuses no other. */
export const ERROR_CLASSES = [
  'exit',
  'crash',
  'timeout',
  'input',
  'format',
  'settings',
  'empty',
  'output',
  'metrics',
  'requirement',
  'download',
  'dependency',
  'interrupted',
] as const;

export type ErrorClass = (typeof ERROR_CLASSES)[number];

/** Whether the fault lies in what the user gave. */
export function isUsersFault(errorClass: ErrorClass): boolean {
  return ['input', 'format', 'settings'].includes(errorClass);
}

/** A stage could not do its job. The message gives the place, the cause and the next step. */
export class StageError extends Error {
  override name = 'StageError';
  readonly errorClass: ErrorClass;
  readonly exitCode: number | undefined;

  constructor(errorClass: ErrorClass, message: string, options?: ErrorOptions & { exitCode?: number }) {
    super(message, options);
    this.errorClass = errorClass;
    this.exitCode = options?.exitCode;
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
  // A plug-in has its own copy of the class.
  const errorClass = ERROR_CLASSES.find((known) => known === (error as StageError).errorClass) ?? 'crash';
  return { errorClass, message: error.message, stack: error.stack };
}

/** What a piece of work threw, or nothing if it ended well. */
export function errorOf(work: Promise<unknown>): Promise<unknown> {
  return work.then(
    () => undefined,
    (error: unknown) => error,
  );
}

export function fromFailure({ errorClass, message, stack }: Failure): StageError {
  const error = errorClass === 'input' ? new InputError(message) : new StageError(errorClass, message);
  if (stack) error.stack = stack;
  return error;
}
