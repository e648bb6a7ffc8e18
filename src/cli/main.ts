import { Command, CommanderError, Option } from 'commander';
import { toFailure } from '../core/errors.js';
import type { Kit } from '../core/registry.js';
import { packageVersion } from '../io/files.js';
import { DEFAULT_LIMIT, METHODS, MOST_PAIRS } from '../records/comparison.js';
import type { CatalogueFlags } from './catalogue-commands.js';
import type { RunFlags } from './run-command.js';
import { EXIT, MEMORY_OPTION, positiveNumber, printResult, wholeNumberFrom } from './terminal.js';

/** Runs the command line and returns the exit code. Each command loads its code only when it is chosen. */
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
  const catalogueCommands = () => import('./catalogue-commands.js');
  const catalogueCommand = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('[ids...]', 'experiments or matrix cells (default: all)')
      .option('--dir <folder>', 'the catalogue folder', 'experiments')
      .option(
        '--label <label>',
        'only those with this label; repeat for any of several',
        (label, all: string[] = []) => [...all, label],
      );

  program
    .command('init')
    .description('start a catalogue from a working example')
    .argument('[kit]', kits.map((kit) => kit.name).join(' or '), kits[0].name)
    .option('--dir <folder>', 'the catalogue folder', 'experiments')
    .action(async (kit: string, _, command: Command) =>
      (await import('./init.js')).init(kits, kit, command.optsWithGlobals()),
    );
  catalogueCommand('list', 'list the experiments').action(async (ids: string[], _, command: Command) =>
    (await catalogueCommands()).list(kits, ids, command.optsWithGlobals<CatalogueFlags>()),
  );
  catalogueCommand('check', 'validate the catalogue without running it').action(
    async (ids: string[], _, command: Command) =>
      (await catalogueCommands()).check(kits, ids, command.optsWithGlobals<CatalogueFlags>()),
  );
  catalogueCommand('run', 'run experiments and judge their gates')
    .option('--out <folder>', 'the run folder, new or empty (default: a new one in truthgate-runs)')
    .option('--jobs <n>', 'the most experiments to run side by side', wholeNumberFrom(1), 1)
    .option('--seed <n>', 'replace the seed of every experiment', wholeNumberFrom(0))
    .option(...MEMORY_OPTION)
    .option('--no-skips', 'fail if any experiment is skipped')
    .action(async (ids: string[], _, command: Command) => {
      exitCode = await (await import('./run-command.js')).run(kits, ids, command.optsWithGlobals<RunFlags>());
    });

  program
    .command('bench')
    .description('time B against A in pairs, and judge the ratio')
    .argument('<a>', 'a shell command, an experiment, or EXPERIMENT@REF')
    .argument('[b]', 'likewise; leave it out with --against')
    .option('--limit <ratio>', `the highest acceptable B over A (default: ${DEFAULT_LIMIT})`, positiveNumber)
    .option('--against <ref>', 'compare the working tree with a git ref, or with latest-tag')
    .option('--build <command>', 'a shell command that builds each work tree')
    .option('--pairs <n>', 'a fixed budget; 1 gives a ratio and no verdict', wholeNumberFrom(1, MOST_PAIRS))
    .addOption(new Option('--method <method>', 'the statistics').choices(METHODS))
    .option('--span <name>', 'judge this span, and only show the whole')
    .option('--seed <n>', 'for the order within pairs', wholeNumberFrom(0), 1)
    .option('--dir <folder>', 'the catalogue folder (default: experiments)')
    .option('--out <folder>', 'the folder for the evidence, new or empty')
    .action(async (first: string, second: string | undefined, _, command: Command) => {
      exitCode = await (await import('./bench-command.js')).bench(kits, first, second, command.optsWithGlobals());
    });
  program
    .command('profile')
    .description('show where an experiment spends time and memory, and how that scales')
    .argument('<id>')
    .option('--dir <folder>', 'the catalogue folder', 'experiments')
    .option('--out <folder>', 'the run folder')
    .option(...MEMORY_OPTION)
    .option('--resume', 'finish the interrupted sweep in --out')
    .option('--cpu-prof', 'also list the hot functions of built-in stages')
    .action(async (id: string, _, command: Command) => {
      exitCode = await (await import('./profile-command.js')).profile(kits, id, command.optsWithGlobals());
    });

  try {
    for (const kit of kits.filter(({ tasks }) => tasks)) {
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
  return alreadyShown || errorClass === 'input' ? EXIT.usage : EXIT.failed;
}
