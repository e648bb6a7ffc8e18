# Simulate particles of a generated protein, and check the stack against what was asked for.
experiments:
  - id: particle-stack
    labels: [fast, cryoem]
    dataset:
      - cryoem/model
      - { use: cryoem/map, pixel_a: 2.5, box: 64 }
      - { use: cryoem/particles, count: 300, snr: 0.1, record_poses: true }
    scorers: [{ use: cryoem/score-stack, snr: 0.1 }]
    gates:
      snr_error: { min: -0.04, max: 0.04, because: a million pixels give the SNR to 0.6% }
      recorded_pose_error_deg: { max: 0.01, because: angles are written to six decimals }
      recorded_ctf_error_deg: { max: 0.1, because: so are the defocus and the optics }
