# How the finder scales. "truthgate profile ID --dir bench" shows each stage.
experiments:
  - id: find-by-size
    labels: [scaling]
    matrix:
      field:
        - { name: 2k, side: 2048, megapixels: 4.194 }
        - { name: 4k, side: 4096, megapixels: 16.777 }
        - { name: 8k, side: 8192, megapixels: 67.109 }
    dataset: { use: radio/sky, size: "{field.side}" }
    workflow: radio/find
    gates:
      workflow.allocated_mib: { max: 32, because: tiles are half a megapixel at any size }
    profile:
      size: "{field.megapixels}"
      unit: megapixel
      gates:
        workflow.exponent: { max: 1.15, because: time is linear in pixels and in sources }

  - id: find-by-threads
    labels: [scaling]
    matrix: { threads: [1, 2], repeat: [1, 2, 3] }
    dataset: { use: radio/sky, size: 10000 }
    workflow: radio/find
    profile:
      gates:
        workflow.speedup: { min: 1.7, because: only the joins between rounds are serial }
      expect:
        { fail: workflow.speedup, because: each thread compiles its own JavaScript and writers of one file take turns }
