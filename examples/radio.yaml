# Simulate a sky, find its sources, and score the catalogue against what was put in.
components:
  crowded-sky: { use: radio/sky, size: 1024, sources: 1024 }
  # Set detection_sigma to 12 to see a gate fail, or put your own finder here.
  finder: { use: radio/find, detection_sigma: 5 }

experiments:
  - id: crowded-field
    labels: [fast, radio]
    dataset: crowded-sky
    workflow: finder
    scorers: [{ use: radio/truth }]
    gates:
      completeness_snr10: { min: 0.99, because: 10 sigma is 5 sigma clear of the threshold }
      reliability: { min: 0.99, because: noise passes 5 sigma less than once in a field of this size }
      position_error_median_beams: { max: 0.02, because: noise allows 0.011 at the median SNR of 55 }
      flux_bias: { min: -0.01, max: 0.01, because: the median of 850 fluxes is good to 0.001 }

  - id: uneven-field
    description: noise and background both slope, and a corner is blank
    labels: [fast, radio]
    dataset:
      use: radio/sky
      size: 1024
      noise_gradient: 0.8
      background_sigma: -2
      background_gradient_sigma: 4
      blanks: [{ x: [0, 199], y: [0, 149] }]
    workflow: finder
    scorers: [{ use: radio/truth }]
    gates:
      completeness_snr10: { min: 0.99, because: 10 sigma is 5 sigma clear of the threshold }
      reliability: { min: 0.98, because: noise passes 5 sigma less than once in a field of this size }
