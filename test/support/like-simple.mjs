#!/usr/bin/env node
// Writes SIMPLE's files, in its own units, from the truth that lies beside a simulation's inputs.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const [step, ...inputs] = process.argv.slice(2);
const PIXEL_A = 3;
const BOX = 48;

/** The last loop of a STAR file. */
function records(path) {
  const lines = readFileSync(path, 'utf8').split('loop_').at(-1).trim().split('\n');
  const labels = lines.filter((line) => line[0] === '_').map((line) => line.split(' ')[0].slice(4));
  return lines
    .slice(labels.length)
    .map((line) => Object.fromEntries(line.split(' ').map((value, column) => [labels[column], value])));
}
const write = (path, lines) => writeFileSync(path, `${lines.join('\n')}\n`);

if (step === 'preprocess') {
  const truth = dirname(dirname(inputs[0]));
  mkdirSync('1_preprocess');
  const fits = records(join(truth, 'true-ctf.star'));
  write(
    'micrographs.txt',
    fits.map(
      (fit) =>
        `state=1.0 intg=/project/${fit.MicrographName.replace('.mrc', '_intg.mrc')} angast=${fit.DefocusAngle} dfy=${fit.DefocusV / 1e4} dfx=${fit.DefocusU / 1e4}`,
    ),
  );
  const [stacks, particles] = [[], []];
  for (const name of inputs.map((path) => basename(path, '.mrc'))) {
    const shifts = records(join(truth, 'true-motion', `${name}.star`)).map((row) => [
      row.MicrographShiftX,
      row.MicrographShiftY,
    ]);
    const [x, y] = shifts[3];
    const head = [
      'data_global_shift',
      'loop_',
      '_rlnMicrographFrameNumber',
      '_rlnMicrographShiftX',
      '_rlnMicrographShiftY',
    ];
    write(`1_preprocess/${name}.star`, [
      ...head,
      ...shifts.map(
        (shift, frame) => `${frame + 1} ${frame === 7 ? '-9999 -9999' : `${shift[0] - x} ${shift[1] - y}`}`,
      ),
    ]);
    const picks = records(join(truth, 'true-particles.star')).filter((row) => row.MicrographName === `${name}.mrc`);
    write(
      `1_preprocess/${name}_intg.box`,
      picks.map(
        (row) =>
          `${Math.round(row.CoordinateX - x - BOX / 2)} ${Math.round(row.CoordinateY - y - BOX / 2)} ${BOX} ${BOX} -3`,
      ),
    );
    stacks.push(`stk=/project/ptcls_from_${name}_intg.mrcs fromp=${particles.length + 1} box=${BOX} smpd=${PIXEL_A}`);
    for (const row of picks)
      particles.push(
        `class=0 dfx=0 e1=${row.AngleRot} e2=${row.AngleTilt} e3=${row.AnglePsi} state=1 stkind=${stacks.length} xpos=${row.CoordinateX - x - BOX / 2} ypos=${row.CoordinateY - y - BOX / 2}`,
      );
  }
  write('stacks.txt', stacks);
  write('particles.txt', particles);
} else {
  const truth = dirname(inputs[0]);
  const poses = records(join(truth, 'true-poses.star'));
  write(
    'particles.txt',
    poses.map((row, index) =>
      index % 10
        ? `e3=${row.AnglePsi} e1=${row.AngleRot} e2=${row.AngleTilt} x=${row.OriginXAngst / PIXEL_A} y=${row.OriginYAngst / PIXEL_A} state=1`
        : 'state=0',
    ),
  );
  copyFileSync(join(truth, '../../dataset-2/out/map.mrc'), 'rec_final_state01.mrc');
}
