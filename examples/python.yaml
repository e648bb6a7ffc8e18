# A dataset, a workflow and a scorer as plain Python commands, beside the built-in table scorer.
experiments:
  - id: half-lives
    description: fits the half-lives of simulated decays
    labels: [fast]
    requires: { program: python3 }
    seeds: 3
    dataset:
      use: command
      run: [python3, "{here}/decays/simulate.py", "{seed}"]
      outputs: { times: times.csv }
      truth: { fits: half_lives.csv }
      source: decays/simulate.py # lets the stage cache keep what it makes
    workflow:
      use: command
      run: [python3, "{here}/decays/fit.py", "{in.times}"]
      outputs: { fits: fits.csv }
    scorers:
      - { use: table, role: fits, key: isotope, values: half_life }
      - { use: command, run: [python3, "{here}/decays/score.py", "{in.fits}", "{truth.fits}"] }
    metrics:
      coverage: { better: higher, out_of: isotopes, tolerance: 0.02 }
    controls:
      small-errors:
        description: error bars a tenth of their size
        workflow: { run: [python3, "{here}/decays/fit.py", "{in.times}", 0.1] }
        trips: coverage
    gates:
      recall: { min: 1, because: every isotope has decays to fit }
      half_life.median_rel_error: { max: 0.1, over: median, because: 100 decays give a median error of 0.067 }
      coverage: { min: 0.85, because: two standard errors cover 95% and 100 isotopes scatter by 2% }
