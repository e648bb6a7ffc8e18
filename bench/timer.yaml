# Whether truthgate's clock agrees with hyperfine's.
experiments:
  - id: timer-against-hyperfine
    labels: [fast, peers]
    exclusive: true
    requires: { program: hyperfine }
    workflow:
      - use: command
        run: [node, "{here}/../dist/cli.js", bench, sleep 0.01, sleep 0.01, --pairs, 50, --limit, 2, --out, "{out}"]
        outputs: { ours: bench.json }
      - use: command
        run: [hyperfine, --warmup, 1, --runs, 50, --export-json, hyperfine.json, sleep 0.01]
        outputs: { theirs: hyperfine.json }
    scorers:
      - use: command
        run:
          - node
          - -p
          - "const [ours, theirs] = process.argv.slice(1).map(require); 1000 * (ours.metrics.wall_s - theirs.results[0].median)"
          - "{in.ours}"
          - "{in.theirs}"
        metrics: { patterns: { difference_ms: (\S+) } }
    gates:
      difference_ms: { min: -1, max: 1, because: a tenth of the shortest command worth timing }
