# A run of 5,000 experiments, of which a tenth fail.
experiments:
  - id: cell
    matrix:
      a: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      b: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      c: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      d: [0, 1, 2, 3, 4]
    workflow:
      use: command
      run: [sh, -c, 'for n in $(seq 30); do echo "metric_$n 0.{a}{b}{c}{d}$n"; done > metrics.tsv']
    gates:
      metric_1: { min: 0.1, because: a tenth of the cells should fail }
      metric_2: { min: 0, max: 1, because: it is a share }
