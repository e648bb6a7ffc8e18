# Opening the report of a large run.
experiments:
  - id: open-5000
    labels: [peers]
    exclusive: true
    requires: { program: chromium }
    workflow:
      - use: command
        run: [sh, -c, 'node "$0/../dist/cli.js" run --dir "$0/large" --jobs 2 --out run; test $? = 1', "{here}"]
        outputs: { report: run/report.html }
      - use: command
        run: [node, "{here}/open_report.mjs", "{in.report}"]
        metrics: { patterns: { open_s: open_s (\S+), filter_s: filter_s (\S+) } }
    gates:
      open_s: { max: 2, because: a report should open while one waits }
