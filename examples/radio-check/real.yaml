# Real images have no truth. So the finder is judged by the image itself, by sources that are injected, and by PyBDSF.
experiments:
  - id: injected
    labels: [real]
    matrix:
      image: [lotss-dr1-p205, sim-sdc1-cutout, lofar-lsmtool-sector]
    dataset: [survey-image, { use: radio/cutout, size: 400 }, radio/inject]
    workflow: finder
    scorers: [radio/truth, radio/maps]
    metrics: { position_error_median_beams: { tolerance: 0.01 } }
    gates:
      completeness_snr10:
        { min: 0.966, because: "20 seeds give 0.989 to 1, median 1, spread 0; scorer-1.drop-rows gives 0.511" }
      position_error_median_beams: { max: 0.01, because: "20 seeds give 0; scorer-1.shift-positions gives 0.5" }
      peak_flux_bias:
        {
          min: -0.019,
          max: 0.017,
          because: "20 seeds give -0.00979 to 0.00609, median -0.00105, spread 0.00582; scorer-1.scale-up gives 0.496; scorer-1.scale-down gives -0.335",
        }
      bright_recall:
        { min: 0.978, because: "20 seeds give 0.985 to 1, median 1, spread 0; scorer-2.halve-mask gives 0.474" }
      noise_agreement:
        { min: 0.74, because: "20 seeds give 0.86 to 0.88, median 0.87, spread 0; scorer-2.raise-rms gives 0.1" }
      flux_bias:
        {
          min: -0.019,
          max: 0.017,
          because: "20 seeds give -0.00979 to 0.00609, median -0.00105, spread 0.00582; scorer-1.scale-up gives 0.496; scorer-1.scale-down gives -0.335",
        }
      mask_on_negative:
        {
          max: 0.201,
          because: "20 seeds give 0.147 to 0.192, median 0.156, spread 0.00821; scorer-2.speckle-mask gives 0.345",
        }
    overrides:
      - when: { image: lotss-dr1-p205 }
        gates:
          completeness_snr10: { min: 0.933, because: 20 seeds give 1; scorer-1.drop-rows gives 0.455 }
          position_error_median_beams:
            {
              max: 0.041,
              because: "20 seeds give 0.0163 to 0.0371, median 0.0236, spread 0.00361; scorer-1.shift-positions gives 0.5",
            }
          peak_flux_bias:
            {
              min: -0.026,
              max: 0.018,
              because: "20 seeds give -0.0147 to 0.00371, median -0.0042, spread 0.00718; scorer-1.scale-up gives 0.505; scorer-1.scale-down gives -0.331",
            }
          bright_recall: { min: 0.98, because: 20 seeds give 1; scorer-2.halve-mask gives 0.497 }
          noise_agreement: { min: 0.92, because: 20 seeds give 1; scorer-2.raise-rms gives 0 }
          flux_bias:
            {
              min: -0.026,
              max: 0.018,
              because: "20 seeds give -0.0125 to 0.00371, median -0.0042, spread 0.00718; scorer-1.scale-up gives 0.505; scorer-1.scale-down gives -0.331",
            }
          mask_on_negative:
            {
              max: 0.15,
              because: "20 seeds give 0.0298 to 0.13, median 0.0822, spread 0.0194; scorer-2.speckle-mask gives 0.28",
            }
      - when: { image: sim-sdc1-cutout }
        gates:
          completeness_snr10: { min: 0.977, because: 20 seeds give 1; scorer-1.drop-rows gives 0.5 }
          position_error_median_beams:
            {
              max: 0.037,
              because: "20 seeds give 0.023 to 0.0304, median 0.0277, spread 0.00308; scorer-1.shift-positions gives 0.499",
            }
          peak_flux_bias:
            {
              min: -0.018,
              max: 0.016,
              because: "20 seeds give -0.00769 to 0.00647, median -0.00113, spread 0.00546; scorer-1.scale-up gives 0.498; scorer-1.scale-down gives -0.334",
            }
          bright_recall: { min: 0.98, because: 20 seeds give 1; scorer-2.halve-mask gives 0.516 }
          noise_agreement:
            {
              min: 0.89,
              because: "20 seeds give 0.953 to 0.984, median 0.969, spread 0.0116; scorer-2.raise-rms gives 0.0313",
            }
          flux_bias:
            {
              min: -0.017,
              max: 0.015,
              because: "20 seeds give -0.00769 to 0.00647, median -0.00113, spread 0.00523; scorer-1.scale-up gives 0.498; scorer-1.scale-down gives -0.334",
            }
          mask_on_negative:
            {
              max: 0.0354,
              because: "20 seeds give 0.0172 to 0.0327, median 0.0261, spread 0.0026; scorer-2.speckle-mask gives 0.353",
            }

  - id: beside-pybdsf
    labels: [real, peers]
    # PyBDSF is no reference for the third image, whose beam is under a pixel wide.
    matrix: { image: [lotss-dr1-p205, sim-sdc1-cutout] }
    dataset: [survey-image, { use: radio/cutout, size: 400 }, radio/inject]
    reference: pybdsf
    workflow: finder
    scorers: [{ use: radio/truth, against: reference }, { use: radio/maps, against: reference }]
    overrides:
      - when: { image: lotss-dr1-p205 }
        gates:
          completeness_snr10: { min: 0.88, because: 8 seeds give 1; scorer-1.drop-rows gives 0.481 }
          position_error_median_beams:
            {
              max: 0.0074,
              because: "8 seeds give 0.00323 to 0.00641, median 0.00418, spread 0.000887; scorer-1.shift-positions gives 0.5",
            }
          peak_flux_scatter:
            {
              max: 0.042,
              because: "12 seeds give 0.0175 to 0.0379, median 0.0226, spread 0.00312; scorer-1.scatter-fluxes gives 0.428",
            }
          rms_error_median:
            {
              max: 0.073,
              because: "8 seeds give 0.0552 to 0.0634, median 0.0605, spread 0.0039; scorer-2.raise-rms gives 0.415",
            }
      - when: { image: sim-sdc1-cutout }
        gates:
          completeness_snr10:
            {
              min: 0.945,
              because: "8 seeds give 0.981 to 1, median 0.994, spread 0.0096; scorer-1.drop-rows gives 0.487",
            }
          position_error_median_beams:
            {
              max: 0.0087,
              because: "8 seeds give 0.00588 to 0.00755, median 0.00688, spread 0.000597; scorer-1.shift-positions gives 0.5",
            }
          peak_flux_scatter:
            {
              max: 0.0369,
              because: "8 seeds give 0.0269 to 0.0329, median 0.0315, spread 0.00178; scorer-1.scatter-fluxes gives 0.435",
            }
          rms_error_median:
            {
              max: 0.1153,
              because: "8 seeds give 0.111 to 0.114, median 0.113, spread 0.000621; scorer-2.raise-rms gives 0.33",
            }
          mask_overlap:
            {
              min: 0.712,
              because: "8 seeds give 0.738 to 0.784, median 0.759, spread 0.0153; scorer-2.halve-mask gives 0.424",
            }
