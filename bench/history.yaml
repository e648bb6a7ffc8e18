# Loading and analysing the history of 500 metrics.
experiments:
  - id: history
    labels: [fast]
    matrix: { years: [1, 5, 10], repeat: [1, 2, 3] }
    env: { NODE_EXTRA_CA_CERTS: "" }
    dataset:
      use: command
      run: [node, "{here}/write_history.mjs", "{years}"]
      outputs: { archive: archive }
    workflow: { use: command, run: [node, "{here}/../dist/cli.js", history, "{in.archive}"] }
    overrides:
      - when: { years: 5 }
        gates:
          workflow.wall_s: { max: 2, because: five years should load while one waits }
    profile:
      size: "{years}"
      unit: year
      gates:
        workflow.exponent: { max: 1.15, because: time is linear in nights }
