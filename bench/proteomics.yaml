# proteomics/score beside ProteoBench, which runs once. Both give every metric at all six levels.
components:
  quant-table:
    use: command
    source: write_quant.mjs
    run: [node, "{here}/write_quant.mjs", "{table.name}", "{rows}"]
    outputs: { quant: table.tsv }
  mapper:
    use: files
    requires: { variable: TRUTHGATE_DATA }
    inputs: { mapper: "${TRUTHGATE_DATA}/proteomics/proteobench/mapper.csv.gz" }
  score-quant:
    use: command
    run:
      [
        node,
        "{here}/../dist/cli.js",
        proteomics,
        score,
        "{in.quant}",
        --module,
        "{table.module}",
        --mapper,
        "{in.mapper}",
        --levels,
        "1,2,3,4,5,6",
      ]

experiments:
  - id: score-against-proteobench
    labels: [proteomics]
    threads: 2
    matrix:
      table: &tables
        - { name: Sage, module: dda-ion-qexactive, id: quant_lfq_DDA_ion_QExactive }
        - { name: DIA-NN, module: dia-ion-aif, id: quant_lfq_DIA_ion_AIF }
      rows: [5000, 500000]
    dataset: [quant-table, mapper]
    workflow: score-quant
    reference:
      use: command
      run: [python3, "{here}/run_proteobench.py", "{in.quant}", "{table.name}", "{table.id}"]
    bench: { against: reference, pairs: 1 }
    gates:
      bench.ratio: { max: 0.1, because: 10 times as fast }
      workflow.peak_mib: { max: 500, because: only the features are held }
    overrides:
      - when: { table: Sage, rows: 500000 }
        gates: { bench.ratio: { max: 0.05, because: 20 times as fast } }

  - id: score-by-rows
    labels: [proteomics, scaling]
    matrix: { table: *tables, rows: [500000, 1500000, 5000000] }
    dataset: [quant-table, mapper]
    workflow: score-quant
    gates:
      workflow.wall_s: { max: 60, because: "at 5 million rows, ten times the aim for half a million" }
