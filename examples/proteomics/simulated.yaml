# Simulate a mixed-species experiment, search it with two engines, and hold what they claim against what was put in.
components:
  runs: { use: proteomics/simulate, peptides: 800, foreign_peptides: 600, replicates: 2 }
  # Downloads Sage's official release, unless the variable SAGE names your own.
  sage: { use: proteomics/sage, settings: sage.json, executable: "${SAGE:-}" }
  comet:
    { use: proteomics/comet, settings: comet.params, requires: { program: comet-ms, install: apt install comet-ms } }

experiments:
  - id: identify
    labels: [simulated]
    matrix: { engine: [sage, comet] }
    dataset: runs
    database: proteomics/entrap
    workflow: "{engine}"
    scorers: [proteomics/truth, proteomics/entrapment]
    gates:
      psm_fdp:
        {
          max: 0.036,
          because: "20 seeds give 0.00569 to 0.0202, median 0.0129, spread 0.00754; scorer-1.accept-all gives 0.273",
        }
      peptide_fdp:
        {
          max: 0.036,
          because: "20 seeds give 0.00504 to 0.0222, median 0.0137, spread 0.00727; scorer-1.accept-all gives 0.384",
        }
      peptide_recall:
        {
          min: 0.974,
          because: "20 seeds give 0.98 to 0.995, median 0.991, spread 0.00463; scorer-1.drop-peptides gives 0.495",
        }
      paired_FDP:
        {
          max: 0.035,
          because: "20 seeds give 0 to 0.0283, median 0.0142, spread 0.00633; scorer-2.accept-all gives 0.381",
        }
    overrides:
      - when: { engine: sage }
        gates:
          psm_fdp:
            {
              max: 0.034,
              because: "20 seeds give 0.00636 to 0.0286, median 0.0142, spread 0.00484; scorer-1.accept-all gives 0.145",
            }
          peptide_fdp:
            {
              max: 0.028,
              because: "20 seeds give 0.00375 to 0.0222, median 0.0118, spread 0.00361; scorer-1.accept-all gives 0.195",
            }
          peptide_recall:
            {
              min: 0.978,
              because: "20 seeds give 0.985 to 0.998, median 0.993, spread 0.00371; scorer-1.drop-peptides gives 0.496",
            }
          paired_FDP:
            {
              max: 0.041,
              because: "20 seeds give 0.00498 to 0.0346, median 0.0124, spread 0.00632; scorer-2.accept-all gives 0.18",
            }

  - id: quantify
    labels: [simulated]
    dataset: runs
    workflow: sage
    scorers:
      - proteomics/ratios
      - { use: proteomics/score, ratios: { HUMAN: 1, YEAST: 2, ECOLI: 0.25 } }
    gates:
      quantified_share:
        {
          min: 0.977,
          because: "20 seeds give 0.984 to 0.999, median 0.992, spread 0.00463; scorer-1.drop-features gives 0.495",
        }
      ratio_bias:
        {
          min: -0.039,
          max: 0.032,
          because: "20 seeds give -0.0275 to 0.0146, median -0.00251, spread 0.0113; scorer-1.scale-up gives 0.994; scorer-1.scale-down gives -1.01",
        }
      ratio_error_median:
        {
          max: 0.165,
          because: "20 seeds give 0.0986 to 0.154, median 0.115, spread 0.00979; scorer-1.scale-up gives 0.994",
        }
      roc_auc:
        { min: 0.965, because: "20 seeds give 0.97 to 1, median 0.995, spread 0.00425; scorer-2.scatter gives 0.599" }
