# The cryo-EM kit beside RELION and gemmi, on one thread, with the spike protein 6VXX.
components:
  spike:
    use: cryoem/model
    requires: { variable: TRUTHGATE_DATA, program: relion_project }
    file: "${TRUTHGATE_DATA}/cryoem/models/6vxx.cif.gz"
  spike-128: [spike, { use: cryoem/map, pixel_a: 2, box: 128 }, cryoem/particles]
  relion-project:
    use: command
    reveal: [map, poses]
    run: [relion_project, --i, "{in.map}", --o, projections, --ang, "{in.poses}", --angpix, 2, --ctf]

experiments:
  - id: project-against-relion
    labels: [cryoem]
    dataset: spike-128
    workflow:
      use: plain-node
      reveal: [map, poses]
      run: [node, "{here}/../dist/cli.js", cryoem, project, "{in.map}", --poses, "{in.poses}", --out, "{out}", --ctf]
    reference: relion-project
    bench: { against: reference, limit: 0.25, because: 4 times as fast }

  - id: dock-against-relion-project
    labels: [cryoem]
    dataset: spike-128
    workflow:
      use: plain-node
      reveal: [model, map]
      run: [node, "{here}/../dist/cli.js", cryoem, dock, "{in.model}", "{in.map}", --diameter, 180]
    reference: relion-project
    bench: { against: reference, limit: 1, because: both hands in the time of 1000 projections }

  - id: fsc-against-relion
    labels: [cryoem]
    dataset: [spike, { use: cryoem/map, pixel_a: 1, box: 256 }]
    workflow:
      { use: plain-node, reveal: [map], run: [node, "{here}/../dist/cli.js", cryoem, fsc, "{in.map}", "{in.map}"] }
    reference:
      { use: command, reveal: [map], run: [relion_image_handler, --i, "{in.map}", --fsc, "{in.map}", --angpix, 1] }
    bench: { against: reference, limit: 0.333, because: 3 times as fast }

  - id: map-against-gemmi
    labels: [cryoem]
    requires: { program: gemmi }
    dataset:
      - spike
      - use: command
        source: box_model.py
        run: [python3, "{here}/box_model.py", "{truth.model}", 249.6]
        outputs: { boxed: boxed.pdb }
    workflow:
      use: plain-node
      run: [node, "{here}/../dist/cli.js", cryoem, map, "{in.boxed}", --pixel-a, 1.3, --box, 192, --out, "{out}"]
    reference:
      use: command
      run: [gemmi, sfcalc, --for=electron, --dmin=3.9, --rate=1.5, --blur=0, --write-map=map.mrc, "{in.boxed}"]
    bench: { against: reference, limit: 0.5, because: twice as fast }

  - id: many-particles
    labels: [cryoem]
    matrix: { count: [10000, 100000] }
    dataset: [spike, { use: cryoem/map, pixel_a: 4, box: 64 }, { use: cryoem/particles, as: stack, count: "{count}" }]
    scorers: [{ use: cryoem/describe, in: { file: stack.stack } }]
    gates:
      stack.peak_mib: { max: 200, because: images and records are written as they are made }
