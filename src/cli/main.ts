import { Command, CommanderError } from 'commander';
import { isUsersFault, toFailure } from '../core/errors.js';
import type { Kit } from '../core/registry.js';
import { packageVersion } from '../io/files.js';
import { addCommands } from './commands.js';
import { EXIT, printResult } from './terminal.js';

/** Runs the command line and returns the exit code. */
export async function main(kits: readonly Kit[], args: string[]): Promise<number> {
  // A closed pipe, as in `truthgate run | head`, must not end a run half way.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  let exitCode: number = EXIT.success;
  const program = new Command('truthgate')
    .description('Run scientific pipelines against known truth, and say whether the science still holds.')
    .version(packageVersion())
    .option('--json', 'print one JSON document on stdout')
    .option('--debug', 'show stack traces')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  addCommands(program, kits, (code) => {
    exitCode = code;
  });

  try {
    for (const kit of kits.filter(({ hasCommands }) => hasCommands)) {
      const group = program.command(kit.name).description(kit.summary);
      if (args.includes(kit.name)) await (await import('./kit-commands.js')).addKitCommands(group, kit, kits);
    }
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return explain(error, args);
  }
}

function explain(error: unknown, args: readonly string[]): number {
  const alreadyShown = error instanceof CommanderError;
  if (alreadyShown && error.exitCode === 0) return EXIT.success;
  const { errorClass, message, stack } = toFailure(error);
  if (!alreadyShown) {
    const next = errorClass === 'crash' ? ' (--debug shows where)' : '';
    process.stderr.write(args.includes('--debug') ? `${stack}\n` : `error: ${message}${next}\n`);
  }
  const { problems } = error as { problems?: unknown };
  printResult(args.includes('--json'), { status: 'error', error: message, problems }, () => '');
  if (errorClass === 'interrupted') return EXIT.interrupted;
  return alreadyShown || isUsersFault(errorClass) ? EXIT.usage : EXIT.failed;
}
