# A program that reports its own spans. "truthgate profile spans" shows them.
experiments:
  - id: spans
    labels: [fast]
    requires: { program: python3 }
    matrix: { mib: [8, 16, 32] }
    workflow: { use: command, run: [python3, "{here}/spans.py", "{mib}", --allocations] }
    gates:
      workflow.span.reduce.allocated_mib: { max: 0.1, because: counting needs no copy of the samples }
    profile:
      size: "{mib}"
      unit: MiB
