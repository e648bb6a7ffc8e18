#!/usr/bin/env node
// Stands in for Sage 0.14.7: it gives recorded results, and the lines that the real one logs for each kind of trouble.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const [settings, spectra, ...options] = process.argv.slice(2);
const log = (level, text) => console.error(`[2027-01-04T14:01:49Z ${level} sage] ${text}`);
const end = (words, code) => {
  console.error(words);
  process.exit(code);
};

if (settings === '--version') end('sage 0.14.6', 0);
if (!options.includes('--disable-telemetry-i-dont-want-to-improve-sage')) end('telemetry is on', 1);
if (!readFileSync(settings, 'utf8').includes('fragment_tol'))
  end(
    `Error: Failed to read parameters from \`${settings}\`\n\nCaused by:\n    missing field \`fragment_tol\` at line 1 column 2`,
    1,
  );

const name = basename(spectra).split('.')[0];
if (name === 'panic') end("thread 'main' panicked at crates/sage/src/lfq.rs:1:1:\nindex out of bounds", 101);
if (name === 'malformed') log('ERROR', `- ${spectra}: XML parsing error: unexpected end`);
else if (process.env.SAGE_LOG?.includes('trace'))
  log('TRACE', `- ${spectra}: read ${name === 'vendor' ? 0 : 1684} spectra`);

const recorded = (file) => join(process.env.TRUTHGATE_DATA, 'proteomics/sage', file);
const out = (file) => join(options[options.indexOf('-o') + 1], file);
const matches = readFileSync(recorded('BSA1.results.sage.tsv'), 'utf8');
writeFileSync(out('results.sage.tsv'), name === 'good' ? matches : `${matches.split('\n')[0]}\n`);
copyFileSync(recorded('simulated_lfq.tsv'), out('lfq.tsv'));
copyFileSync(recorded('simulated.results.json'), out('results.json'));
