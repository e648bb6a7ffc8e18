# RELION on simulated data. For a real protein, give cryoem/model "pdb: 6VXX", and adapt the sizes.
components:
  protein: [{ use: cryoem/model, residues: 400 }, { use: cryoem/map, pixel_a: 3, box: 48 }]

experiments:
  - id: relion-movies
    description: from movies to 2D classes; RELION 3.1 has no CTF fit of its own, so it is given the true one
    labels: [relion, quick]
    requires: &relion { program: relion_refine }
    dataset: [protein, { use: cryoem/movies, movies: 3, size: 512, particles: 25, snr: 0.5, ice: 0.2 }]
    workflow:
      - cryoem/relion-motion
      - { use: cryoem/relion-pick, diameter: 90, threshold: 2 }
      - { use: cryoem/relion-extract, box: 48, reveal: [ctf] }
    scorers:
      - cryoem/score-motion
      - cryoem/score-micrographs
      - { use: cryoem/score-picks, radius_a: 30, in: { picks: workflow-3.particles } }
    gates:
      motion_error_max_px: { max: 0.8, because: "20 seeds give a median of 0.29, and at worst 0.64" }
      micrograph_correlation: { min: 0.85, because: "they give at least 0.909, and a sum without alignment 0.75" }
      pick_recall: { min: 0.9, because: they give at least 0.973 }
      pick_precision: { min: 0.6, because: "they give at least 0.667, since the ice draws picks" }

  - id: relion-reconstruct
    labels: [relion, quick]
    requires: *relion
    dataset: [protein, { use: cryoem/particles, count: 400, snr: 0.5 }]
    workflow: { use: cryoem/relion-reconstruct, reveal: [poses] }
    scorers: [{ use: cryoem/dock, diameter: 100 }]
    gates:
      correlation:
        { min: 0.99359, because: "20 seeds give 0.994 to 0.995, median 0.994, spread 0.000236; scramble gives 0.126" }
      resolution_fsc50_a:
        { max: 6.546, because: "20 seeds give 6.44 to 6.52, median 6.47, spread 0.0236; scramble gives 99" }
      hand_flipped: { max: 0, because: the true poses fix the hand }

  - id: relion-class2d
    labels: [relion]
    requires: *relion
    dataset: [protein, { use: cryoem/particles, count: 400, snr: 0.3, shift_px: 2 }]
    workflow: { use: cryoem/relion-class2d, diameter: 110, classes: 12, iterations: 8 }
    scorers: [cryoem/score-classes]
    gates:
      class_spread_median_deg: { max: 60, because: classes drawn at random give about 80° }

  - id: relion-refine
    description: from the true map, low-passed
    labels: [relion]
    requires: *relion
    dataset: [protein, { use: cryoem/particles, count: 300, snr: 0.3, shift_px: 2 }]
    workflow: { use: cryoem/relion-refine, diameter: 110, iterations: 3, reveal: [map] }
    scorers: [{ use: cryoem/dock, diameter: 100 }, cryoem/score-poses]
    gates:
      resolution_fsc50_a: { max: 20, because: the start is low-passed to 22 Å }
      pose_error_median_deg: { max: 8, because: the search is sampled every 7.5° }
