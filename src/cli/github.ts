// Annotations and the job summary of GitHub Actions.
import { appendFileSync, existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeCheck } from '../core/gate.js';
import { shortPath } from '../io/files.js';
import type { Summary } from '../records/results.js';
import { causes } from '../report/wording.js';

/** GitHub drops a step's whole summary above 1 MiB. */
const MOST_SUMMARY_BYTES = 1_000_000;

export interface Annotation {
  level: 'error' | 'warning';
  title?: string;
  message: string;
  /** `file:line`, tried in order until the file exists. */
  places?: (string | undefined)[];
}

function escapeMessage(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function formatAnnotation({ level, title = 'truthgate', message, places = [] }: Annotation): string {
  const [, file, line] =
    places.map((place) => /^(.*):(\d+)$/.exec(place ?? '')).find((match) => match && existsSync(match[1])) ?? [];
  const properties = {
    ...(file && { file: shortPath(resolve(file), process.env.GITHUB_WORKSPACE ?? process.cwd()), line }),
    title,
  };
  const listed = Object.entries(properties).map(
    ([name, value]) => `${name}=${value.replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${listed.join(',')}::${escapeMessage(message)}\n`;
}

/** Does nothing elsewhere. With --json the annotations go to stderr, which GitHub reads too. */
export function tellGitHub(
  json: boolean | undefined,
  content: () => { annotations: Annotation[]; markdown: string },
): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY: path } = process.env;
  if (GITHUB_ACTIONS !== 'true') return;
  const { annotations, markdown } = content();
  (json ? process.stderr : process.stdout).write(annotations.map(formatAnnotation).join(''));
  if (!path) return;
  try {
    const roomBytes = Math.max(0, MOST_SUMMARY_BYTES - (statSync(path, { throwIfNoEntry: false })?.size ?? 0));
    const fitting = Buffer.from(markdown).toString('utf8', 0, roomBytes);
    appendFileSync(
      path,
      fitting === markdown
        ? `${markdown}\n`
        : `${fitting.slice(0, fitting.lastIndexOf('\n') + 1)}\nThe rest does not fit here.\n`,
    );
  } catch (error) {
    process.stderr.write(`warning: the job summary could not be written: ${(error as Error).message}\n`);
  }
}

export function annotateRun({ experiments, baseline, reason, warnings }: Summary): Annotation[] {
  const ofExperiments = Object.entries(experiments).flatMap(([title, result]) => {
    const { status, known, gates, declaredAt } = result;
    const level = known || status === 'skipped' || status === 'passed' ? 'warning' : 'error';
    const placeOf = (cause: string): string | undefined =>
      gates.find((gate) => describeCheck(gate) === cause)?.declaredAt;
    return causes(result).map(
      (message): Annotation => ({ level, title, message, places: [placeOf(message), declaredAt] }),
    );
  });
  return [
    ...ofExperiments,
    ...(baseline?.regressions ?? []).map(
      ({ id = '', message }): Annotation => ({
        level: 'error',
        title: id,
        message,
        places: [experiments[id]?.declaredAt],
      }),
    ),
    ...(reason ? [{ level: 'error' as const, message: reason }] : []),
    ...warnings.map((message) => ({ level: 'warning' as const, message })),
  ];
}
