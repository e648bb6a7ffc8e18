#!/usr/bin/env bash
# Times truthgate beside its peers. Needs hyperfine, snakemake, a python3 that has bdsf, and a quiet machine.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
truthgate="node $root/dist/cli.js"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# Node 20 reads these certificates at start-up, which would flatter the ratio to a bare node.
unset NODE_EXTRA_CA_CERTS OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

$truthgate radio sky --size 2048 --sources 1024 --out sky
hyperfine -N --warmup 1 --runs 5 --prepare 'rm -rf out sources.fits gaussians.fits rms.fits mask.fits' \
  "$truthgate radio find sky/image.fits --out out" "python3 $root/bench/run_pybdsf.py sky/image.fits"
hyperfine -N --warmup 1 --runs 5 --prepare 'rm -rf out .snakemake' \
  "$truthgate run --dir $root/bench/trivial --out out" "snakemake --cores 1 --quiet --snakefile $root/bench/trivial/Snakefile"
$truthgate init radio
hyperfine -N --warmup 3 --runs 40 'node -e 0' "$truthgate list" "$truthgate list --dir $root/examples"
