experiments:
  - id: job
    matrix:
      twenties: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
      ones: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
    workflow: { use: command, run: [sh, -c, echo error 0.001 > metrics.tsv] }
    gates:
      error: { max: 0.01, because: the job writes 0.001 }
