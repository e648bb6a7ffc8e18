# Fifteen generated images, each a way in which a finder can go wrong. The floors are from "truthgate calibrate", but for
# the completeness of a handful of sources and the blank image, where seeds can set none.
components:
  sky: { use: radio/sky, maps: true }
  compact-snr-ladder:
    use: sky
    placed:
      - { x: 96, y: 128, snr: 5 }
      - { x: 160, y: 176, snr: 7 }
      - { x: 224, y: 128, snr: 10 }
      - { x: 288, y: 176, snr: 20 }
      - { x: 352, y: 128, snr: 50 }
      - { x: 416, y: 176, snr: 100 }
  white-noise-snr-ladder: { use: compact-snr-ladder, noise: white }
  close-blends:
    use: sky
    placed:
      - { x: 128, y: 256, snr: 30 }
      - { x: 133, y: 256, snr: 30 }
      - { x: 256, y: 256, snr: 30 }
      - { x: 263.5, y: 256, snr: 30 }
      - { x: 384, y: 256, snr: 30 }
      - { x: 396.5, y: 256, snr: 30 }
  extended-gaussians:
    use: sky
    placed:
      - { x: 128, y: 128, snr: 40, sigma_px: [6.4, 5.1] }
      - { x: 360, y: 150, snr: 30, sigma_px: [12.7, 10.2], angle_deg: 30 }
      - { x: 256, y: 380, snr: 25, sigma_px: [14, 3], angle_deg: 120 }
  filament-and-ring:
    use: sky
    placed:
      - { x: 80, y: 120, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 98, y: 129, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 116, y: 138, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 134, y: 147, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 152, y: 156, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 170, y: 165, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 188, y: 174, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 206, y: 183, snr: 15, sigma_px: [5, 2], angle_deg: 26.6 }
      - { x: 400.0, y: 360.0, snr: 20 }
      - { x: 388.3, y: 388.3, snr: 20 }
      - { x: 360.0, y: 400.0, snr: 20 }
      - { x: 331.7, y: 388.3, snr: 20 }
      - { x: 320.0, y: 360.0, snr: 20 }
      - { x: 331.7, y: 331.7, snr: 20 }
      - { x: 360.0, y: 320.0, snr: 20 }
      - { x: 388.3, y: 331.7, snr: 20 }
  edges-and-corners:
    use: sky
    size: [512, 384]
    placed:
      - { x: 1, y: 1, snr: 40 }
      - { x: 510, y: 1, snr: 40 }
      - { x: 1, y: 382, snr: 40 }
      - { x: 510, y: 382, snr: 40 }
      - { x: 0.5, y: 192, snr: 40 }
      - { x: 256, y: 0.5, snr: 40 }
      - { x: 256, y: 192, snr: 40 }
  negative-background:
    use: sky
    size: 256
    background_sigma: -5
    placed:
      - { x: 64, y: 64, snr: 15 }
      - { x: 190, y: 170, snr: 40 }
  invalid-pixels:
    use: sky
    blanks: [{ x: [302, 330], y: [250, 262] }, { x: [0, 63], y: [0, 63] }]
    placed:
      - { x: 120, y: 120, snr: 30 }
      - { x: 300, y: 256, snr: 30 }
      - { x: 420, y: 420, snr: 20 }
  varying-noise:
    use: sky
    noise_gradient: 0.8
    placed:
      - { x: 64, y: 256, snr: 8 }
      - { x: 160, y: 256, snr: 12 }
      - { x: 256, y: 256, snr: 20 }
      - { x: 352, y: 256, snr: 12 }
      - { x: 448, y: 256, snr: 8 }
  dense-field:
    use: sky
    size: 1024
    sources: 60
    snr: [5, 50]
    jitter: 0.3
    resolved_fraction: 0
  empty-noise:
    use: sky
    size: 256
    sources: 0
  all-invalid:
    use: sky
    size: 128
    sources: 0
    blanks: [{ x: [0, 127], y: [0, 127] }]
  crowded-field:
    use: sky
    size: 1024
    sources: 1024
  wide-extended-source:
    use: sky
    size: 1024
    placed:
      - { x: 512, y: 512, snr: 40, sigma_px: [45, 35], angle_deg: 30 }
      - { x: 542.0, y: 512.0, snr: 50, sigma_px: 10 }
      - { x: 549.0, y: 527.3, snr: 50, sigma_px: 10 }
      - { x: 547.4, y: 547.4, snr: 50, sigma_px: 10 }
      - { x: 535.0, y: 567.4, snr: 50, sigma_px: 10 }
      - { x: 512.0, y: 582.0, snr: 50, sigma_px: 10 }
      - { x: 481.4, y: 585.9, snr: 50, sigma_px: 10 }
      - { x: 448.4, y: 575.6, snr: 50, sigma_px: 10 }
      - { x: 419.6, y: 550.3, snr: 50, sigma_px: 10 }
      - { x: 402.0, y: 512.0, snr: 50, sigma_px: 10 }
      - { x: 401.1, y: 466.1, snr: 50, sigma_px: 10 }
      - { x: 420.1, y: 420.1, snr: 50, sigma_px: 10 }
      - { x: 458.4, y: 382.7, snr: 50, sigma_px: 10 }
      - { x: 512.0, y: 362.0, snr: 50, sigma_px: 10 }
      - { x: 573.2, y: 364.2, snr: 50, sigma_px: 10 }
      - { x: 632.2, y: 391.8, snr: 50, sigma_px: 10 }
      - { x: 678.3, y: 443.1, snr: 50, sigma_px: 10 }
      - { x: 512, y: 512, snr: 300 }
      - { x: 150, y: 150, snr: 40 }
      - { x: 880, y: 860, snr: 40 }
  crowded-giant-source:
    use: sky
    size: 1024
    sources: 334
    placed:
      - { x: 300, y: 700, snr: 150, sigma_px: [70, 45], angle_deg: 30 }

experiments:
  - id: compact-snr-ladder
    <<: &case { labels: [generated], workflow: finder, scorers: [radio/truth, radio/maps] }
    dataset: compact-snr-ladder
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.046,
          because: "20 seeds give 0.00845 to 0.0325, median 0.0207, spread 0.00818; scorer-1.shift-positions gives 0.502",
        }
      flux_bias:
        {
          min: -0.046,
          max: 0.051,
          because: "20 seeds give -0.0357 to 0.0408, median 0.00162, spread 0.0101; scorer-1.scale-up gives 0.538; scorer-1.scale-down gives -0.317",
        }
      rms_error_median:
        {
          max: 0.0256,
          because: "20 seeds give 0.0153 to 0.0234, median 0.0179, spread 0.00212; scorer-2.raise-rms gives 0.494",
        }
      rms_error_p95:
        {
          max: 0.07,
          because: "20 seeds give 0.0453 to 0.0653, median 0.0532, spread 0.00394; scorer-2.raise-rms gives 0.571",
        }
      emission_recall:
        {
          min: 0.79,
          because: "20 seeds give 0.861 to 0.94, median 0.903, spread 0.0353; scorer-2.halve-mask gives 0.456",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.525" }

  - id: white-noise-snr-ladder
    <<: *case
    dataset: white-noise-snr-ladder
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.0159,
          because: "30 seeds give 0.00166 to 0.0133, median 0.00643, spread 0.00249; scorer-1.shift-positions gives 0.501",
        }
      flux_bias:
        {
          min: -0.014,
          max: 0.015,
          because: "20 seeds give -0.0101 to 0.0118, median 0.000103, spread 0.00306; scorer-1.scale-up gives 0.511; scorer-1.scale-down gives -0.329",
        }
      rms_error_median:
        {
          max: 0.0167,
          because: "30 seeds give 0.00939 to 0.0156, median 0.0117, spread 0.00103; scorer-2.raise-rms gives 0.5",
        }
      rms_error_p95:
        {
          max: 0.045,
          because: "30 seeds give 0.0285 to 0.0422, median 0.0339, spread 0.00255; scorer-2.raise-rms gives 0.548",
        }
      emission_recall:
        {
          min: 0.865,
          because: "30 seeds give 0.877 to 0.948, median 0.929, spread 0.0118; scorer-2.halve-mask gives 0.448",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.515" }

  - id: close-blends
    <<: *case
    dataset: close-blends
    gates:
      completeness_snr10: { min: 0.6666666666666667, because: "20 seeds give 1; scorer-1.drop-rows gives 0.5" }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.038,
          because: "20 seeds give 0.0112 to 0.0289, median 0.0216, spread 0.0054; scorer-1.shift-positions gives 0.502",
        }
      flux_bias:
        {
          min: -0.051,
          max: 0.056,
          because: "20 seeds give -0.0331 to 0.0289, median 0.00242, spread 0.0177; scorer-1.scale-up gives 0.49; scorer-1.scale-down gives -0.338",
        }
      rms_error_median:
        {
          max: 0.0249,
          because: "20 seeds give 0.0146 to 0.0229, median 0.0181, spread 0.00193; scorer-2.raise-rms gives 0.495",
        }
      rms_error_p95:
        {
          max: 0.07,
          because: "20 seeds give 0.0453 to 0.0645, median 0.0533, spread 0.00473; scorer-2.raise-rms gives 0.572",
        }
      emission_recall:
        {
          min: 0.927,
          because: "30 seeds give 0.935 to 0.993, median 0.971, spread 0.00762; scorer-2.halve-mask gives 0.517",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.448" }

  - id: extended-gaussians
    <<: *case
    dataset: extended-gaussians
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      flux_bias:
        {
          min: -0.031,
          max: 0.031,
          because: "20 seeds give -0.0223 to 0.0213, median 0.00456, spread 0.00866; scorer-1.scale-up gives 0.51; scorer-1.scale-down gives -0.329",
        }
      rms_error_median:
        {
          max: 0.0273,
          because: "20 seeds give 0.0164 to 0.0246, median 0.0189, spread 0.00264; scorer-2.raise-rms gives 0.496",
        }
      rms_error_p95:
        {
          max: 0.075,
          because: "20 seeds give 0.0463 to 0.0673, median 0.0566, spread 0.00605; scorer-2.raise-rms gives 0.58",
        }
      emission_recall:
        {
          min: 0.91,
          because: "20 seeds give 0.919 to 0.965, median 0.951, spread 0.00873; scorer-2.halve-mask gives 0.477",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.5" }
      mask_precision:
        {
          min: 0.889,
          because: "20 seeds give 0.914 to 0.95, median 0.932, spread 0.014; scorer-2.speckle-mask gives 0.452",
        }

  - id: filament-and-ring
    <<: *case
    dataset: filament-and-ring
    gates:
      completeness_snr10: { min: 0.87, because: "20 seeds give 1; scorer-1.drop-rows gives 0.5" }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 16" }
      rms_error_median:
        {
          max: 0.025,
          because: "20 seeds give 0.0145 to 0.0234, median 0.0189, spread 0.00156; scorer-2.raise-rms gives 0.494",
        }
      rms_error_p95:
        {
          max: 0.083,
          because: "20 seeds give 0.0469 to 0.0792, median 0.0555, spread 0.00351; scorer-2.raise-rms gives 0.577",
        }
      emission_recall:
        {
          min: 0.886,
          because: "20 seeds give 0.895 to 0.939, median 0.92, spread 0.00828; scorer-2.halve-mask gives 0.463",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.518" }
      mask_precision:
        {
          min: 0.892,
          because: "20 seeds give 0.901 to 0.94, median 0.922, spread 0.0083; scorer-2.speckle-mask gives 0.442",
        }

  - id: edges-and-corners
    <<: *case
    dataset: edges-and-corners
    gates:
      completeness_snr10: { min: 0.71, because: "20 seeds give 1; scorer-1.drop-rows gives 0.429" }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.029,
          because: "20 seeds give 0.00892 to 0.0253, median 0.0162, spread 0.00368; scorer-1.shift-positions gives 0.499",
        }
      flux_bias:
        {
          min: -0.05,
          max: 0.064,
          because: "20 seeds give -0.0198 to 0.0457, median 0.00357, spread 0.0177; scorer-1.scale-up gives 0.492; scorer-1.scale-down gives -0.337",
        }
      rms_error_median:
        {
          max: 0.0254,
          because: "20 seeds give 0.0136 to 0.0231, median 0.0184, spread 0.00224; scorer-2.raise-rms gives 0.499",
        }
      rms_error_p95:
        {
          max: 0.076,
          because: "20 seeds give 0.0404 to 0.0697, median 0.055, spread 0.00623; scorer-2.raise-rms gives 0.576",
        }
      emission_recall:
        {
          min: 0.921,
          because: "20 seeds give 0.936 to 0.988, median 0.966, spread 0.0148; scorer-2.halve-mask gives 0.476",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.47" }

  - id: negative-background
    <<: *case
    dataset: negative-background
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.071,
          because: "20 seeds give 0.00603 to 0.0566, median 0.0312, spread 0.0129; scorer-1.shift-positions gives 0.482",
        }
      flux_bias:
        {
          min: -0.105,
          max: 0.12,
          because: "20 seeds give -0.0755 to 0.082, median -0.00749, spread 0.0287; scorer-1.scale-up gives 0.567; scorer-1.scale-down gives -0.304",
        }
      rms_error_median:
        {
          max: 0.038,
          because: "20 seeds give 0.0123 to 0.0285, median 0.0197, spread 0.0058; scorer-2.raise-rms gives 0.513",
        }
      rms_error_p95:
        {
          max: 0.094,
          because: "20 seeds give 0.039 to 0.0818, median 0.0547, spread 0.0119; scorer-2.raise-rms gives 0.578",
        }
      emission_recall:
        { min: 0.848, because: "20 seeds give 0.902 to 1, median 0.946, spread 0.0322; scorer-2.halve-mask gives 0.5" }

  - id: invalid-pixels
    <<: *case
    dataset: invalid-pixels
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.052,
          because: "20 seeds give 0.0066 to 0.0351, median 0.0216, spread 0.00995; scorer-1.shift-positions gives 0.509",
        }
      flux_bias:
        {
          min: -0.13,
          max: 0.12,
          because: "20 seeds give -0.0652 to 0.0772, median -0.0153, spread 0.035; scorer-1.scale-up gives 0.484; scorer-1.scale-down gives -0.34",
        }
      rms_error_median:
        {
          max: 0.0259,
          because: "20 seeds give 0.0146 to 0.0236, median 0.0178, spread 0.00225; scorer-2.raise-rms gives 0.495",
        }
      rms_error_p95:
        {
          max: 0.068,
          because: "20 seeds give 0.0446 to 0.0638, median 0.0526, spread 0.00404; scorer-2.raise-rms gives 0.574",
        }
      emission_recall:
        {
          min: 0.913,
          because: "20 seeds give 0.931 to 0.992, median 0.965, spread 0.0171; scorer-2.halve-mask gives 0.515",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.483" }

  - id: varying-noise
    <<: *case
    dataset: varying-noise
    gates:
      completeness_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      position_error_median_beams:
        {
          max: 0.112,
          because: "20 seeds give 0.0157 to 0.0745, median 0.038, spread 0.0245; scorer-1.shift-positions gives 0.511",
        }
      flux_bias:
        {
          min: -0.17,
          max: 0.17,
          because: "20 seeds give -0.093 to 0.109, median -0.00624, spread 0.0535; scorer-1.scale-up gives 0.459; scorer-1.scale-down gives -0.352",
        }
      rms_error_median:
        {
          max: 0.026,
          because: "20 seeds give 0.0155 to 0.0239, median 0.0185, spread 0.00201; scorer-2.raise-rms gives 0.501",
        }
      rms_error_p95:
        {
          max: 0.078,
          because: "20 seeds give 0.0477 to 0.0718, median 0.056, spread 0.00532; scorer-2.raise-rms gives 0.588",
        }
      emission_recall:
        {
          min: 0.84,
          because: "20 seeds give 0.871 to 0.986, median 0.935, spread 0.0303; scorer-2.halve-mask gives 0.429",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.458" }

  - id: dense-field
    <<: *case
    dataset: dense-field
    gates:
      completeness_snr10: { min: 0.944, because: "20 seeds give 1; scorer-1.drop-rows gives 0.488" }
      reliability:
        { min: 0.946, because: "20 seeds give 0.983 to 1, median 1, spread 0; scorer-1.add-false-rows gives 0.5" }
      position_error_median_beams:
        {
          max: 0.038,
          because: "20 seeds give 0.0188 to 0.033, median 0.0235, spread 0.00422; scorer-1.shift-positions gives 0.5",
        }
      position_coverage:
        {
          min: 0.5,
          because: "20 seeds give 0.558 to 0.757, median 0.705, spread 0.0479; scorer-1.shift-positions gives 0.33",
        }
      flux_bias:
        {
          min: -0.026,
          max: 0.022,
          because: "20 seeds give -0.0189 to 0.0138, median 0.00232, spread 0.00628; scorer-1.scale-up gives 0.493; scorer-1.scale-down gives -0.336",
        }
      flux_scatter:
        {
          max: 0.079,
          because: "20 seeds give 0.0419 to 0.0663, median 0.0518, spread 0.00904; scorer-1.scatter-fluxes gives 0.439",
        }
      rms_error_median:
        {
          max: 0.0223,
          because: "20 seeds give 0.0157 to 0.0208, median 0.0182, spread 0.00134; scorer-2.raise-rms gives 0.493",
        }
      rms_error_p95:
        {
          max: 0.068,
          because: "20 seeds give 0.0457 to 0.0599, median 0.0534, spread 0.00462; scorer-2.raise-rms gives 0.566",
        }
      emission_recall:
        {
          min: 0.894,
          because: "20 seeds give 0.908 to 0.942, median 0.928, spread 0.0112; scorer-2.halve-mask gives 0.46",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.506" }

  - id: empty-noise
    <<: *case
    dataset: empty-noise
    gates:
      false_sources: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-1.add-false-rows gives 10" }
      mask_islands: { max: 2, because: "20 seeds give 0 to 1, median 0, spread 0; scorer-2.speckle-mask gives 1024" }
      rms_error_median:
        {
          max: 0.039,
          because: "20 seeds give 0.0116 to 0.0287, median 0.0196, spread 0.00618; scorer-2.raise-rms gives 0.512",
        }
      rms_error_p95:
        {
          max: 0.092,
          because: "20 seeds give 0.0392 to 0.0816, median 0.0548, spread 0.00974; scorer-2.raise-rms gives 0.579",
        }

  - id: all-invalid
    <<: *case
    dataset: all-invalid
    gates:
      found_sources: { max: 0, because: there is no pixel to find one in }

  - id: crowded-field
    <<: *case
    dataset: crowded-field
    gates:
      completeness_snr10:
        { min: 0.994, because: "20 seeds give 0.997 to 1, median 1, spread 0; scorer-1.drop-rows gives 0.503" }
      reliability:
        { min: 0.995, because: "20 seeds give 0.997 to 1, median 1, spread 0; scorer-1.add-false-rows gives 0.5" }
      position_error_median_beams:
        {
          max: 0.0128,
          because: "20 seeds give 0.00885 to 0.0123, median 0.0103, spread 0.000505; scorer-1.shift-positions gives 0.5",
        }
      position_coverage:
        {
          min: 0.635,
          max: 0.713,
          because: "20 seeds give 0.645 to 0.694, median 0.674, spread 0.00926; scorer-1.shift-positions gives 0.34; scorer-1.inflate-errors gives 0.999",
        }
      flux_bias:
        {
          min: -0.0012,
          max: 0.0024,
          because: "30 seeds give -0.000186 to 0.00184, median 0.000306, spread 0.000469; scorer-1.scale-up gives 0.5; scorer-1.scale-down gives -0.333",
        }
      flux_scatter:
        {
          max: 0.0316,
          because: "30 seeds give 0.0199 to 0.0299, median 0.0238, spread 0.00164; scorer-1.scatter-fluxes gives 0.423",
        }
      rms_error_median:
        {
          max: 0.0297,
          because: "20 seeds give 0.0211 to 0.0275, median 0.0242, spread 0.00181; scorer-2.raise-rms gives 0.499",
        }
      rms_error_p95:
        {
          max: 0.089,
          because: "30 seeds give 0.063 to 0.0841, median 0.0706, spread 0.00442; scorer-2.raise-rms gives 0.595",
        }
      emission_recall:
        {
          min: 0.94,
          because: "30 seeds give 0.943 to 0.96, median 0.956, spread 0.00209; scorer-2.halve-mask gives 0.479",
        }
      bright_recall:
        { min: 0.987, because: "30 seeds give 0.988 to 1, median 1, spread 0; scorer-2.halve-mask gives 0.5" }

  - id: wide-extended-source
    <<: *case
    dataset: wide-extended-source
    gates:
      position_error_median_beams:
        {
          max: 0.051,
          because: "20 seeds give 0.0199 to 0.0419, median 0.0287, spread 0.00712; scorer-1.shift-positions gives 0.507",
        }
      false_sources: { max: 3, because: "20 seeds give 1 to 2, median 1, spread 0; scorer-1.add-false-rows gives 16" }
      rms_error_median:
        {
          max: 0.0228,
          because: "20 seeds give 0.0164 to 0.0216, median 0.0178, spread 0.00113; scorer-2.raise-rms gives 0.494",
        }
      rms_error_p95:
        {
          max: 0.072,
          because: "20 seeds give 0.0482 to 0.0613, median 0.0547, spread 0.00549; scorer-2.raise-rms gives 0.571",
        }
      emission_recall:
        {
          min: 0.957,
          because: "20 seeds give 0.96 to 0.977, median 0.969, spread 0.00269; scorer-2.halve-mask gives 0.485",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.5" }
      mask_precision:
        {
          min: 0.953,
          because: "20 seeds give 0.96 to 0.971, median 0.964, spread 0.00347; scorer-2.speckle-mask gives 0.4",
        }

  - id: crowded-giant-source
    <<: *case
    dataset: crowded-giant-source
    gates:
      completeness_snr10:
        {
          min: 0.977,
          because: "20 seeds give 0.985 to 1, median 0.998, spread 0.00253; scorer-1.drop-rows gives 0.509",
        }
      reliability:
        {
          min: 0.966,
          because: "20 seeds give 0.988 to 0.994, median 0.989, spread 0.00223; scorer-1.add-false-rows gives 0.495",
        }
      position_error_median_beams:
        {
          max: 0.0137,
          because: "20 seeds give 0.00827 to 0.0129, median 0.0103, spread 0.000689; scorer-1.shift-positions gives 0.5",
        }
      position_coverage:
        {
          min: 0.61,
          max: 0.748,
          because: "20 seeds give 0.65 to 0.732, median 0.679, spread 0.00992; scorer-1.shift-positions gives 0.373; scorer-1.inflate-errors gives 1",
        }
      flux_bias:
        {
          min: -0.002,
          max: 0.0015,
          because: "20 seeds give -0.00144 to 0.000835, median -0.000118, spread 0.000508; scorer-1.scale-up gives 0.5; scorer-1.scale-down gives -0.334",
        }
      flux_scatter:
        {
          max: 0.0328,
          because: "20 seeds give 0.0174 to 0.0301, median 0.0231, spread 0.00271; scorer-1.scatter-fluxes gives 0.424",
        }
      rms_error_median:
        {
          max: 0.0239,
          because: "20 seeds give 0.0161 to 0.0226, median 0.0189, spread 0.00119; scorer-2.raise-rms gives 0.497",
        }
      rms_error_p95:
        {
          max: 0.08,
          because: "20 seeds give 0.0535 to 0.0697, median 0.0608, spread 0.00613; scorer-2.raise-rms gives 0.574",
        }
      emission_recall:
        {
          min: 0.9618,
          because: "20 seeds give 0.965 to 0.97, median 0.967, spread 0.0017; scorer-2.halve-mask gives 0.483",
        }
      bright_recall: { min: 0.98, because: "20 seeds give 1; scorer-2.halve-mask gives 0.5" }
