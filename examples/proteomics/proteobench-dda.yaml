# ProteoBench's DDA module on its published Q Exactive runs. They are many gigabytes, so run with --allow-download.
experiments:
  - id: proteobench-dda
    labels: [network, large]
    threads: 8
    dataset:
      - use: url
        inputs:
          vendor-files:
            url: https://proteobench.cubimed.rub.de/raws/DDA/all_data_LFQ_Quant_DDA_QExactive.tar.gz
            pick: "**/*.raw"
      # No engine here reads Thermo's format. The stage cache keeps the converted files if they fit it.
      - use: command
        as: convert
        requires: { program: ThermoRawFileParser }
        version: [ThermoRawFileParser, --version]
        run:
          - sh
          - -ec
          - for raw; do ThermoRawFileParser --input "$raw" --output_directory . --format 2; done
          - convert
          - "{in.vendor-files}"
        outputs: { spectra: "*.mzML" }
    database:
      use: url
      inputs:
        fasta:
          { url: "https://proteobench.cubimed.rub.de/fasta/ProteoBenchFASTA_MixedSpecies_HYE.zip", pick: "**/*.fasta" }
    workflow: sage
    scorers: [{ use: proteomics/score, module: dda-ion-qexactive }]
    gates:
      median_abs_epsilon_global: { max: 0.5, because: half the smallest true change; calibrate it to your settings }
      roc_auc: { min: 0.8, because: changed species must stand out from the unchanged one }
