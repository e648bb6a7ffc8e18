# A program that measures itself. It writes "name value" lines to metrics.tsv, and truthgate judges them.
experiments:
  - id: decay
    description: integrates y' = -y and compares with the exact solution
    labels: [fast]
    timeout: 1m
    matrix: { steps: [10, 100] }
    workflow:
      use: command
      run: [node, "{here}/solve.mjs", "{steps}"]
      version: [node, --version]
      source: solve.mjs
    gates:
      order: { min: 1.9, max: 2.1, because: the midpoint rule is second order }
      error: { max: 1.0e-3, because: theory gives h^2/6e = 6e-4 at h = 0.1 }
    controls: # "truthgate audit" checks that this fails the gates
      one-step: { matrix: { steps: 1 } }
    overrides:
      - when: { steps: 100 }
        gates:
          error: { max: 1.0e-5, because: theory gives h^2/6e = 6e-6 at h = 0.01 }
