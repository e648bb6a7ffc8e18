# Scores the files that SIMPLE writes. The variable SIMPLE_PIPELINE names your script, which gets the movies, runs SIMPLE's
# programs in the current folder, and ends by printing the project:
#   simple_exec prg=print_project_field projfile=P oritype=mic > micrographs.txt
#   simple_exec prg=print_project_field projfile=P oritype=stk > stacks.txt
#   simple_exec prg=print_project_field projfile=P oritype=ptcl3D > particles.txt
experiments:
  - id: simple-preprocess
    labels: [simple]
    requires: { variable: SIMPLE_PIPELINE }
    dataset: [protein, { use: cryoem/movies, movies: 3, size: 384 }]
    workflow:
      use: command
      run: ["${SIMPLE_PIPELINE}", preprocess, "{in.movies}"]
      outputs:
        { ctf: micrographs.txt, motion: "**/movie_*.star", picks: "**/*.box", poses: [particles.txt, stacks.txt] }
    scorers:
      - cryoem/score-ctf
      - { use: cryoem/score-motion, most_unused: 1 }
      # SIMPLE's sum may sit at another frame than the first.
      - { use: cryoem/score-picks, radius_a: 40, reference_frame: 4 }
      - { use: cryoem/score-poses, frame: fitted, reference_frame: 4 }
    gates:
      defocus_error_max_a: { max: 1000, because: SIMPLE's own floor is 0.1 µm }
      motion_error_max_px: { max: 0.5, because: the same for each frame }
      pick_recall: { min: 0.8, because: the sums are nearly free of noise }

  - id: simple-solve3d
    labels: [simple]
    requires: { variable: SIMPLE_PIPELINE }
    dataset: [protein, { use: cryoem/particles, count: 1000, snr: 0.2 }]
    workflow:
      use: command
      run: ["${SIMPLE_PIPELINE}", solve3D, "{in.particles}"]
      outputs: { map: "**/rec_final_state01.mrc", poses: particles.txt }
    scorers: [{ use: cryoem/dock, diameter: 100 }, cryoem/score-poses]
    gates:
      correlation: { min: 0.8, because: SIMPLE's own floor for its docking }
      pose_error_median_deg: { max: 15, because: SIMPLE's own floor; random poses give 130° }
