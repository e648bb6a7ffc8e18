# The harness beside its peers. Each is skipped when its peer is not installed.
components:
  # Node 20 reads these certificates at start-up, which would flatter a ratio to bare node.
  plain-node: { use: command, env: { NODE_EXTRA_CA_CERTS: "" } }

experiments:
  - id: trivial-against-snakemake
    labels: [peers]
    requires: { program: snakemake }
    workflow: { use: plain-node, run: [node, "{here}/../dist/cli.js", run, --dir, "{here}/trivial", --out, run] }
    reference: { use: command, run: [snakemake, --cores, 1, --quiet, --snakefile, "{here}/trivial/Snakefile"] }
    bench: { against: reference, limit: 0.25, because: at most a quarter of Snakemake's time for 200 jobs }

  - id: list-against-node
    labels: [fast]
    dataset:
      use: command
      run: [node, "{here}/../dist/cli.js", init, radio]
      outputs: { catalogue: experiments }
    workflow: { use: plain-node, run: [node, "{here}/../dist/cli.js", list, --dir, "{in.catalogue}"] }
    reference: { use: plain-node, run: [node, -e, 0] }
    bench: { against: reference, limit: 4, because: a command that only lists should feel instant }
