# truthgate's own night: "npm run build && node dist/cli.js nightly".
name: truthgate
repository: .
branch: main
limit: 2h
requires: { disk: 10GiB, programs: [node, npm, python3] }
build:
  - [npm, ci]
  - [npm, run, build]
tiers:
  - name: fast
    run: [npx, vitest, run, --project, core, --reporter, junit, --outputFile, "{out}/junit.xml"]
    junit: "{out}/junit.xml"
    timeout: 10m
  # These two run the commit's own build, and not the truthgate that runs the night.
  - name: examples
    run: [node, dist/cli.js, run, --dir, examples, --out, "{out}/run"]
    junit: "{out}/run/junit.xml"
    metrics: "{out}/run/{entry}/metrics.tsv"
  - name: audit
    run: [node, dist/cli.js, audit, --dir, examples, --out, "{out}/audit"]
  - name: peers
    if: [python3, -c, "import aiosmtpd, bdsf"]
    run: [npx, vitest, run, --project, peers, --reporter, junit, --outputFile, "{out}/junit.xml"]
    junit: "{out}/junit.xml"
  - { name: speed, label: fast, dir: bench, report_only: true }
  - { name: speed-beside-peers, label: peers, dir: bench, days: sunday }
retention: { nights: 7 }
