import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import { unsetVariable } from '../core/variables.js';
import { type Reach, readConfig } from '../nightly/config.js';
import { Busy, runNight } from '../nightly/night.js';
import { announceBreakdown } from '../nightly/notify.js';
import { type Scheduler, scheduleNight } from '../nightly/schedule.js';
import { redactor } from '../nightly/secrets.js';
import type { Delivery, Night, TierResult } from '../records/night.js';
import { trendSections } from '../report/history.js';
import { tierRow } from '../report/night.js';
import { EXIT, interruptSignal, printResult } from './terminal.js';

export interface NightlyFlags {
  allDays?: boolean;
  check?: boolean;
  quiet?: boolean;
  json?: boolean;
}

function warnOfDeliveries(deliveries: readonly Delivery[]): void {
  for (const { channel, error } of deliveries)
    if (error) process.stderr.write(`error: the notification by ${channel} failed: ${error}\n`);
}

function showTier(name: string, result?: TierResult): void {
  process.stderr.write(result ? `${tierRow(result).filter(Boolean).join(': ')}\n` : `${name}: started\n`);
}

export async function nightly(file: string, { allDays, check, quiet, json }: NightlyFlags): Promise<number> {
  if (check) {
    const config = readConfig(file);
    const { tiers, archive, repository, channels, env } = config;
    const unset = unsetVariable(JSON.stringify([repository, channels]), env);
    if (unset)
      throw new InputError(`${file} needs the variable ${unset}; set it, or put it in the file that "secrets" names`);
    printResult(
      json,
      { status: 'passed', archive, tiers: tiers.map(({ name }) => name) },
      () =>
        `No problems: ${tiers.map(({ name }) => name).join(', ')} of ${redactor(config)(repository)}, into ${archive}\n`,
    );
    return EXIT.success;
  }
  const signal = interruptSignal();
  let reach: Reach | undefined;
  let night: Night;
  let folder: string;
  try {
    const config = readConfig(file, { onReach: (known) => (reach = known) });
    reach = config;
    night = await runNight(config, { allDays, signal, onTier: quiet ? undefined : showTier });
    folder = join(config.archive, night.name);
  } catch (error) {
    if (reach && !(error instanceof Busy)) warnOfDeliveries(await announceBreakdown(reach, error));
    throw error;
  }
  const { status, headline, trends, warnings, deliveries } = night;
  warnOfDeliveries(deliveries);
  for (const warning of warnings) process.stderr.write(`warning: ${warning}\n`);
  printResult(json, { ...night, folder }, () => {
    const findings = trends
      ? trendSections(trends, night).flatMap(({ heading, lines }) => [
          `${heading}:`,
          ...lines.map((line) => `  ${line}`),
        ])
      : [];
    return quiet && status === 'passed'
      ? ''
      : [...findings, `Summary: ${join(folder, 'summary.md')}`, headline, ''].join('\n');
  });
  if (signal.aborted) return EXIT.interrupted;
  return status === 'passed' && !deliveries.some(({ error }) => error) ? EXIT.success : EXIT.failed;
}

export function schedule(file: string, flags: { for?: Scheduler; at: string; json?: boolean }): void {
  const usual = process.platform === 'darwin' ? 'launchd' : existsSync('/run/systemd/system') ? 'systemd' : 'cron';
  const installation = scheduleNight(readConfig(file), flags.for ?? usual, flags.at);
  const { files, next } = installation;
  printResult(flags.json, installation, () =>
    files.map(({ path, text }) => (files.length > 1 ? `# ${path}\n${text}` : text)).join('\n'),
  );
  if (!flags.json)
    process.stderr.write(`${files.length === 1 && files[0].path ? `This is ${files[0].path}. ` : ''}Next: ${next}\n`);
}
