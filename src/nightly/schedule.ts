// The entry that makes a scheduler start the night.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import { quoteCommand } from '../execute/programs.js';
import { packageFile } from '../io/files.js';
import { escapeXml } from '../io/xml.js';
import type { Config } from './config.js';

export type Scheduler = 'cron' | 'systemd' | 'launchd';

export interface Installation {
  /** Without a path, the text is a line for the crontab. */
  files: { path?: string; text: string }[];
  next: string;
}

interface Job {
  name: string;
  argv: string[];
  /** A scheduler's own is too short to find compilers. */
  searchPath: string;
  hour: number;
  minute: number;
}

function cron({ argv, searchPath, hour, minute }: Job): Installation {
  // To cron, a bare % ends the command.
  const command = quoteCommand(['env', `PATH=${searchPath}`, ...argv]).replaceAll('%', '\\%');
  return { files: [{ text: `${minute} ${hour} * * * ${command}\n` }], next: 'add this line with "crontab -e"' };
}

function systemd({ name, argv, searchPath, hour, minute }: Job): Installation {
  const quote = (word: string): string => `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  const stem = join(homedir(), '.config/systemd/user', name);
  const service = [
    '[Unit]',
    `Description=${name}`,
    '',
    '[Service]',
    'Type=oneshot',
    `Environment=${quote(`PATH=${searchPath}`)}`,
    `ExecStart=${argv.map((word) => quote(word).replaceAll('$', '$$$$')).join(' ')}`,
  ];
  const time = [hour, minute].map((part) => String(part).padStart(2, '0')).join(':');
  const timer = [
    '[Unit]',
    `Description=${name}`,
    '',
    '[Timer]',
    `OnCalendar=*-*-* ${time}:00`,
    'Persistent=true',
    '',
    '[Install]',
    'WantedBy=timers.target',
  ];
  return {
    files: Object.entries({ service, timer }).map(([kind, lines]) => ({
      path: `${stem}.${kind}`,
      text: `${lines.join('\n')}\n`,
    })),
    next: `save both files, then: systemctl --user enable --now ${name}.timer && loginctl enable-linger`,
  };
}

function launchd({ name, argv, searchPath, hour, minute }: Job): Installation {
  const string = (text: string): string => `<string>${escapeXml(text)}</string>`;
  const path = join(homedir(), 'Library/LaunchAgents', `${name}.plist`);
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0"><dict>',
    `  <key>Label</key>${string(name)}`,
    `  <key>ProgramArguments</key><array>${argv.map(string).join('')}</array>`,
    `  <key>EnvironmentVariables</key><dict><key>PATH</key>${string(searchPath)}</dict>`,
    `  <key>StartCalendarInterval</key><dict><key>Hour</key><integer>${hour}</integer><key>Minute</key><integer>${minute}</integer></dict>`,
    '</dict></plist>',
  ];
  return {
    files: [{ path, text: `${lines.join('\n')}\n` }],
    next: `save the file, then: launchctl bootstrap gui/$(id -u) ${quoteCommand([path])}`,
  };
}

export function scheduleNight({ project, path, env }: Config, scheduler: Scheduler, time: string): Installation {
  const [hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time)?.slice(1).map(Number) ?? [];
  if (hour === undefined) throw new InputError(`"${time}" is no time of day; write one such as 02:30`);
  const argv = [process.execPath, packageFile('dist/cli.js'), 'nightly', path, '--quiet'];
  const searchPath = [...new Set(env.PATH?.split(':'))].join(':');
  return { cron, systemd, launchd }[scheduler]({
    name: `truthgate-${project.replace(/[^\w.-]/g, '_')}`,
    argv,
    searchPath,
    hour,
    minute,
  });
}
