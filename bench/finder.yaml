# radio/find beside other source finders, on the same cores and writing the same products. Each experiment is skipped
# when its peer is not installed. Those labelled slow run their peer once, for minutes, and so only give a ratio.
components:
  find:
    use: plain-node
    run: [node, "{here}/../dist/cli.js", radio, find, "{in.image}", --out, "{out}", --threads, "{threads}"]
    outputs: { sources: sources.fits }
  pybdsf:
    use: radio/pybdsf
    requires: { program: pybdsf }
    env: { OPENBLAS_CORETYPE: "", OPENBLAS_L2_SIZE: "" }

experiments:
  - id: find-against-pybdsf
    labels: [peers]
    threads: 2
    dataset: { use: radio/sky, size: 2048, sources: 1024 }
    workflow: find
    reference: pybdsf
    scorers: [radio/truth]
    bench: { against: reference, limit: 0.0666, because: at least 15 times as fast as PyBDSF }
    gates:
      completeness_snr10: { min: 0.99, because: speed must not be bought with sources }
      bench.memory_ratio: { max: 0.5, because: memory follows the tile and not the image }

  - id: compact-against-source-extractor
    labels: [peers]
    threads: 2
    matrix: { side: [4096, 10000] }
    dataset: { use: radio/sky, size: "{side}" }
    workflow:
      use: find
      run:
        [
          node,
          "{here}/../dist/cli.js",
          radio,
          find,
          "{in.image}",
          --out,
          "{out}",
          --threads,
          "{threads}",
          --profile,
          compact,
        ]
    reference:
      use: command
      requires: { program: source-extractor }
      run:
        [
          source-extractor,
          "{in.image}",
          -c,
          "{here}/source-extractor.conf",
          -PARAMETERS_NAME,
          "{here}/source-extractor.param",
        ]
      outputs: { sources: sources.fits }
    scorers: [radio/truth]
    bench: { against: reference, limit: 1, because: no slower than a finder that fits no Gaussians }
    gates:
      completeness_snr10: { min: 0.99, because: speed must not be bought with sources }

  - id: continuum-against-rapthor-settings
    labels: [slow]
    threads: 2
    matrix:
      field: [{ name: 2k, side: 2048, limit: 0.02 }, { name: 4k, side: 4096, limit: 0.00666 }]
    dataset: { use: radio/sky, size: "{field.side}" }
    workflow: find
    reference: { use: pybdsf, settings: rapthor }
    bench: { against: reference, pairs: 1 }
    gates:
      bench.ratio: { max: "{field.limit}", because: 50 and 150 times as fast }

  - id: continuum-against-hebog
    labels: [slow]
    threads: 2
    dataset: { use: radio/sky, size: 4096 }
    workflow: find
    reference:
      use: radio/hebog
      # Hebog needs Python 3.12 or newer, and so an environment of its own.
      requires: { variable: HEBOG_PYTHON }
      executable: ${HEBOG_PYTHON}
    bench: { against: reference, pairs: 1 }
    gates:
      bench.ratio: { max: 0.01, because: 100 times as fast }

  - id: extended-against-pybdsf
    labels: [slow]
    threads: 2
    requires: { variable: TRUTHGATE_DATA }
    matrix: { image: [mwa-fornax-a, atca-scorpio-s17] }
    dataset: { use: files, inputs: { image: "${TRUTHGATE_DATA}/radio/images/{image}.fits" } }
    workflow: find
    reference: pybdsf
    bench: { against: reference, pairs: 1 }
    gates:
      bench.ratio: { max: 0.02, because: 50 times as fast }
