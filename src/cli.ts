#!/usr/bin/env node
import { main } from './cli/main.js';
import { kits } from './kits.js';

process.exitCode = await main(kits, process.argv.slice(2));
