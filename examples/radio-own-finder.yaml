# Any program can stand where the built-in finder does, and the same scorer judges it.
components:
  sparse-sky: { use: radio/sky, size: 384, sources: 64, resolved_fraction: 0 }

  built-in: { use: radio/find }

  built-in-as-command:
    use: command
    run: [node, "{here}/../dist/cli.js", radio, find, "{in.image}", --out, "{out}", --threads, "{threads}"]
    outputs: { sources: sources.fits }

  python-finder:
    use: command
    requires: { program: python3 }
    run: [python3, "{here}/find_peaks.py", "{in.image}", peaks.csv]
    outputs: { sources: peaks.csv }
    version: [python3, --version]
    source: find_peaks.py

experiments:
  - id: sparse-field
    labels: [fast, radio]
    matrix: { finder: [built-in, built-in-as-command, python-finder] }
    dataset: sparse-sky
    workflow: "{finder}"
    scorers: [{ use: radio/truth }]
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      reliability: { min: 0.95, because: noise seldom passes 5 sigma in so small a field }
      position_error_median_beams: { max: 0.03, because: noise allows 0.011 at the median SNR of 55 }
    overrides:
      - when: { finder: python-finder }
        gates:
          position_error_median_beams: { max: 0.12, because: whole pixels are off by 0.08 beam on their own }
