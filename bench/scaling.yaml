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
        workflow.exponent: { max: 1.15, because: time is linear in pixels }

  - id: find-by-sources
    labels: [scaling]
    matrix: { sources: [4096, 8192, 16384, 32768] }
    dataset: { use: radio/sky, size: 8192, sources: "{sources}" }
    workflow: radio/find
    profile:
      size: "{sources}"
      unit: source
      gates:
        workflow.exponent: { max: 1.15, because: time is linear in sources }

  - id: find-by-threads
    labels: [scaling]
    matrix: { threads: [1, 2], repeat: [1, 2, 3] }
    dataset: { use: radio/sky, size: 10000 }
    workflow: radio/find
    profile:
      gates:
        workflow.speedup: { min: 1.7, because: only the joins between rounds are serial }
      expect: { fail: workflow.speedup, because: start-up and each thread's compiling are a quarter of so short a job }

  - id: find-in-little-memory
    labels: [scaling]
    threads: 2
    dataset: { use: radio/sky, size: 22500 }
    workflow: radio/find
    scorers: [radio/truth]
    gates:
      workflow.peak_mib: { max: 512, because: only cells and runs grow with the image }
      completeness_snr10: { min: 0.99, because: size must not cost sources }
