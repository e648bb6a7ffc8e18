# Planning a long catalogue: each experiment is written out, with three steps and two gates.
experiments:
  - id: planning
    labels: [fast]
    matrix: { experiments: [2500, 5000, 10000, 20000] }
    env: { NODE_EXTRA_CA_CERTS: "" }
    dataset:
      use: command
      run: [node, "{here}/write_catalogue.mjs", "{experiments}"]
      outputs: { catalogue: experiments }
    workflow: { use: command, run: [node, "{here}/../dist/cli.js", check, --dir, "{in.catalogue}"] }
    overrides:
      - when: { experiments: 10000 }
        gates:
          workflow.wall_s: { max: 2, because: a long catalogue should still feel quick }
    profile:
      size: "{experiments}"
      unit: experiment
      gates:
        workflow.exponent: { max: 1.15, because: time is linear in experiments }
