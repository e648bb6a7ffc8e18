# Rapthor's filter step, by truthgate and by LSMTool with PyBDSF, on the same cores. The peers take minutes and run once,
# so PyBDSF's one run is timed both at the end of its finder part and as a whole.
components:
  sector-files:
    use: command
    requires: { program: pybdsf }
    source: write_sector.py
    run: [python3, "{here}/write_sector.py", "{in.image}", "{truth.sources}"]
    outputs: { vertices: vertices.npy, true-model: true.txt, apparent-model: apparent.txt }
  lsmtool:
    use: command
    env: { OPENBLAS_CORETYPE: "", OPENBLAS_L2_SIZE: "" }
    run:
      [
        python3,
        "{here}/run_lsmtool.py",
        "{threads}",
        "{in.vertices}",
        "{in.true-model}",
        "{in.apparent-model}",
        "{in.image}",
      ]
    metrics: { patterns: { finder_s: finder_s (\S+), sources: ^sources (\d+) } }

experiments:
  - id: sector
    description: one field under rising noise, and a wide one that a filament crosses
    labels: [rapthor]
    threads: 2
    exclusive: true
    matrix:
      rung:
        - { name: sparse, side: 4096, sources: 12000, noise: 40e-4, snr: [0.125, 7.5], placed: [] }
        - { name: middle, side: 4096, sources: 12000, noise: 10e-4, snr: [0.5, 30], placed: [] }
        - { name: dense, side: 4096, sources: 12000, noise: 1e-4, snr: [5, 300], placed: [] }
        - name: filament
          side: 10000
          sources: 2500
          noise: 1e-4
          snr: [5, 300]
          placed: [{ x: 5000, y: 5000, snr: 12, sigma_px: [3500, 4], angle_deg: 5 }]
    dataset:
      - {
          use: radio/sky,
          size: "{rung.side}",
          sources: "{rung.sources}",
          noise_jy: "{rung.noise}",
          snr: "{rung.snr}",
          placed: "{rung.placed}",
        }
      - sector-files
    workflow:
      - { use: lsmtool, as: pybdsf }
      - use: lsmtool
        as: module
        env: { PYTHONPATH: "{here}/../python", TRUTHGATE_COMMAND: "{here}/../dist/cli.js" }
      - { use: radio/find, as: finder, background: zero, map_axes: 4 }
      - { use: radio/filter, as: step }

  - id: sector-ratios
    labels: [rapthor]
    matrix: { rung: [sparse, middle, dense, filament] }
    needs: ["sector--{rung}"]
    scorers:
      - use: command
        in: { metrics: "sector--{rung}.metrics" }
        run:
          - node
          - "{here}/ratios.mjs"
          - "{in.metrics}"
          - finder_ratio=finder.wall_s/pybdsf.finder_s
          - step_ratio=step.wall_s/pybdsf.wall_s
          - module_finder_ratio=module.finder_s/pybdsf.finder_s
    gates:
      finder_ratio: { max: 0.02, because: "50 times as fast, sparse or dense" }
      step_ratio: { max: 0.02, because: the same for the complete step }

  - id: million-components
    description: LSMTool is given its mask, while truthgate also searches the image
    labels: [rapthor]
    threads: 2
    dataset:
      - { use: radio/sky, size: 4096 }
      - use: sector-files
        run: [python3, "{here}/write_sector.py", "{in.image}", "{truth.sources}", 1000000]
      - use: command
        run: [node, "{here}/../dist/cli.js", radio, find, "{in.image}", --map-axes, 4, --out, "{out}"]
        outputs: { mask: mask.fits }
    workflow: radio/filter
    reference:
      use: command
      run:
        [
          python3,
          "{here}/run_lsmtool.py",
          "{threads}",
          "{in.vertices}",
          "{in.true-model}",
          "{in.apparent-model}",
          --mask,
          "{in.mask}",
        ]
    bench: { against: reference, pairs: 1 }
    gates:
      bench.ratio: { max: 0.02, because: 50 times as fast as LSMTool }
