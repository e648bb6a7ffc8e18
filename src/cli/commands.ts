// The commands and their flags. Each loads its code only when it is chosen.
import { Argument, type Command, Option } from 'commander';
import type { Kit } from '../core/registry.js';
import { DEFAULT_LIMIT, METHODS, MOST_PAIRS } from '../records/comparison.js';
import { DEFAULT_CATALOGUE, DEFAULT_NIGHTLY, MEMORY_OPTION, positiveNumber, wholeNumberFrom } from './terminal.js';

/** Fewer give no spread worth the name. */
const FEWEST_SEEDS = 5;
const MOST_SEEDS = 10_000;

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function inCatalogue(command: Command): Command {
  return command.option('--dir <folder>', 'the catalogue folder', DEFAULT_CATALOGUE);
}

function selecting(command: Command): Command {
  return inCatalogue(command)
    .argument('[ids...]', 'experiments or matrix cells (default: all)')
    .option('--label <label>', 'only those with this label; repeat for any of several', repeated);
}

function downloading(command: Command): Command {
  return command
    .option('--offline', 'use only what has been downloaded already')
    .option('--allow-download', 'allow downloads of over 1 GiB');
}

function running(command: Command): Command {
  return downloading(command)
    .option('--out <folder>', 'the folder for the results, new or empty (default: a new one in truthgate-runs)')
    .option('--jobs <n>', 'the most trials to run side by side', wholeNumberFrom(1), 1)
    .option(...MEMORY_OPTION)
    .option('--build <folder>', 'what {build} stands for (default: build in the checkout)')
    .option('--timeout <duration>', 'for experiments that have none of their own, such as 10m')
    .option('--no-cache', 'run datasets and references afresh');
}

export function addCommands(program: Command, kits: readonly Kit[], setExitCode: (code: number) => void): void {
  const add = (name: string, description: string, parent = program): Command =>
    parent.command(name).description(description);
  /** Hands `act` the command's arguments, then its flags together with the global ones. */
  const onChoice = (command: Command, act: (...given: never[]) => Promise<unknown>): Command =>
    command.action(async () => {
      const code = await act(...(command.processedArgs as never[]), command.optsWithGlobals() as never);
      if (typeof code === 'number') setExitCode(code);
    });
  const catalogue = () => import('./catalogue-commands.js');
  const runs = () => import('./run-command.js');
  const floors = () => import('./floor-commands.js');
  const setups = () => import('./setup-commands.js');
  const nights = () => import('./nightly-commands.js');
  const histories = () => import('./history-commands.js');
  const views = () => import('./view-commands.js');
  const caches = () => import('./cache-commands.js');
  const references = () => import('./reference-commands.js');

  onChoice(
    inCatalogue(add('init', 'start a catalogue from a working example')).argument(
      '[kit]',
      kits.map((kit) => kit.name).join(', '),
      kits[0].name,
    ),
    async (kit, flags) => (await import('./init.js')).init(kits, kit, flags),
  );
  onChoice(selecting(add('list', 'list the experiments')), async (ids, flags) =>
    (await catalogue()).list(kits, ids, flags),
  );
  onChoice(selecting(add('check', 'validate the catalogue without running it')), async (ids, flags) =>
    (await catalogue()).check(kits, ids, flags),
  );
  onChoice(
    running(selecting(add('run', 'run experiments and judge their gates')))
      .option('--seed <n>', 'replace the seed of every experiment', wholeNumberFrom(0))
      .option('--no-skips', 'fail if any experiment is skipped')
      .option('--baseline <run>', 'also fail on a regression against this earlier run')
      .option('--events', 'write progress to stderr as a JSON object a line')
      .option('--resume', 'finish the interrupted run in --out, or else the newest in truthgate-runs')
      .option('--shard <i/n>', 'run only part i of n')
      .option('--durations <run>', 'balance the shards by the times of this run (default: the baseline)'),
    async (ids, flags) => (await runs()).run(kits, ids, flags),
  );
  onChoice(
    add('merge', 'join the shards of a run')
      .argument('<shards...>', 'their run folders')
      .requiredOption('--out <folder>', 'the folder for the whole run, new or empty'),
    async (folders, flags) => (await runs()).merge(folders, flags),
  );
  onChoice(
    add('compare', 'look for regressions between two runs')
      .argument('<baseline>', 'the earlier run')
      .argument('<run>', 'the later one'),
    async (baseline, run, flags) => (await floors()).compare(baseline, run, flags),
  );
  onChoice(
    running(inCatalogue(add('calibrate', 'propose floors from many seeds and the negative controls')))
      .argument('<ids...>', 'experiments or matrix cells')
      .option('--seeds <n>', 'the seeds that set the floors', wholeNumberFrom(FEWEST_SEEDS, MOST_SEEDS), 20)
      .option(
        '--held-out <n>',
        'the further seeds that confirm them (default: half as many)',
        wholeNumberFrom(1, MOST_SEEDS),
      )
      .option('--metric <name>', 'only this metric, gated or not; repeat for several', repeated)
      .option('--write', 'put the confirmed floors into the catalogue'),
    async (ids, flags) => (await floors()).calibrate(kits, ids, flags),
  );
  onChoice(
    running(selecting(add('audit', 'show that the gates can fail'))).option(
      '--since <ref>',
      'run nothing, and look for floors loosened since this git ref',
    ),
    async (ids, flags) => (await floors()).audit(kits, ids, flags),
  );
  onChoice(
    add('bench', 'time B against A in pairs, and judge the ratio')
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
      .option('--out <folder>', 'the folder for the evidence, new or empty'),
    async (first, second, flags) => (await import('./bench-command.js')).bench(kits, first, second, flags),
  );
  onChoice(
    downloading(inCatalogue(add('profile', 'show where an experiment spends time and memory, and how that scales')))
      .argument('<id>')
      .option('--out <folder>', 'the run folder')
      .option(...MEMORY_OPTION)
      .option('--resume', 'finish the interrupted sweep in --out')
      .option('--cpu-prof', 'also list the hot functions of built-in stages'),
    async (id, flags) => (await import('./profile-command.js')).profile(kits, id, flags),
  );
  onChoice(
    selecting(add('doctor', 'show which outside programs are found, and how to get the rest')),
    async (ids, flags) => (await setups()).doctor(kits, ids, flags),
  );
  onChoice(
    downloading(selecting(add('setup', 'download what the experiments need, and run nothing'))),
    async (ids, flags) => (await setups()).setup(kits, ids, flags),
  );

  const nightly = onChoice(
    add('nightly', 'fetch, build, run the tiers, archive and notify')
      .argument('[config]', 'its settings', DEFAULT_NIGHTLY)
      .option('--all-days', 'also run the tiers of other weekdays')
      .option('--check', 'only validate the settings')
      .option('--quiet', 'print nothing if all is well'),
    async (file, flags) => (await nights()).nightly(file, flags),
  );
  onChoice(
    add('schedule', 'print the entry that starts it every night', nightly)
      .argument('[config]', 'its settings', DEFAULT_NIGHTLY)
      .addOption(new Option('--for <scheduler>', "default: this machine's").choices(['cron', 'systemd', 'launchd']))
      .option('--at <time>', 'in local time', '02:00'),
    async (file, flags) => (await nights()).schedule(file, flags),
  );
  onChoice(
    add('history', 'show failures, slowdowns, drift and change points over the nights')
      .argument('[source]', 'the nightly settings, or the archive', DEFAULT_NIGHTLY)
      .option('--max-age <duration>', 'fail if no night began within this time, such as 36h')
      .option('--rebuild', 'first write history.tsv afresh from the folders')
      .option('--all', 'cut no list short'),
    async (source, flags) => (await histories()).history(source, flags),
  );
  onChoice(
    add('bisect', 'find the commit at which an entry began to fail')
      .argument('<id>', 'an experiment or test, TIER/ENTRY, or build')
      .option('--good <ref>', 'a commit at which it was right (default: from the history)')
      .option('--bad <ref>', 'one at which it is not (default: from the history, or the tip)')
      .option('--slower-than <duration>', 'hunt for the commit that made it take longer than this')
      .option('--config <file>', `the nightly settings (default: ${DEFAULT_NIGHTLY})`)
      .option('--dir <folder>', 'without those: the catalogue folder (default: experiments)')
      .option('--build <command>', 'without those: a shell command that builds each commit')
      .option('--out <folder>', 'the folder for the logs, new or empty'),
    async (id, flags) => (await histories()).bisect(id, flags),
  );
  onChoice(
    add('junit', 'count the tests in JUnit reports, and fail if any failed or none ran').argument('<files...>'),
    async (files, flags) => (await import('./junit-command.js')).junit(files, flags),
  );

  onChoice(
    add('report', 'write the HTML report of a run or a night, or the index of an archive')
      .argument('[folder]', 'default: the newest in truthgate-runs')
      .option('--out <file>', 'default: report.html or index.html in that folder')
      .option(
        '--figures <id>',
        "where not all figures fit, take this experiment's first; repeat for several",
        repeated,
      ),
    async (folder, flags) => (await views()).report(folder, flags),
  );
  onChoice(
    inCatalogue(add('ui', 'serve a local page to run experiments and browse results'))
      .option('--runs <folder>', 'the folder of run folders', 'truthgate-runs')
      .option('--archive <folder>', `a nightly archive (default: that of ${DEFAULT_NIGHTLY})`)
      .option('--port <n>', 'default: any free one', wholeNumberFrom(0, 65_535), 0),
    async (flags) => (await views()).ui(flags),
  );

  const cache = add('cache', 'see or empty the cache of stages and downloads');
  onChoice(add('list', 'list what it holds', cache), async (flags) => (await caches()).list(flags));
  onChoice(
    add('clear', 'empty it; runs that are going are not harmed', cache).addArgument(
      new Argument('[part]', 'only this part').choices(['stages', 'downloads']),
    ),
    async (part, flags) => (await caches()).clear(part, flags),
  );
  onChoice(
    inCatalogue(add('components', 'describe the components, with those of plug-ins')).argument(
      '[names...]',
      'default: all',
    ),
    async (names, flags) => (await references()).components(kits, names, flags),
  );
  onChoice(inCatalogue(add('schema', 'print the JSON Schema of a catalogue file, for editors')), async (flags) =>
    (await references()).schema(kits, flags),
  );
}
