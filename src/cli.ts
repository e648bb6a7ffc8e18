#!/usr/bin/env node
import { main } from './cli/main.js';
import { exitWhenFlushed } from './execute/exit.js';
import { kits } from './kits.js';

// Only results may go to stdout, whatever a plug-in prints.
console.log = console.info = console.error;
process.exitCode = await main(kits, process.argv.slice(2));
exitWhenFlushed();
