# A dataset and a scorer from a TypeScript plug-in, around a workflow in any language.
plugins: [./tones.ts]

experiments:
  - id: tones
    description: finds the frequencies of tones in noise
    labels: [fast]
    dataset: { use: tones/signal, tones: 12 }
    workflow:
      use: command
      run: [node, "{here}/find_tones.mjs", "{in.signal}"]
      outputs: { tones: tones.json }
    scorers: [tones/truth]
    gates:
      recall: { min: 0.9, because: each tone stands far above the noise }
