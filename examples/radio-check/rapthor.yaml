# Would Rapthor lose real sky with this finder that it keeps with PyBDSF? Agreement is only reported, since PyBDSF is not
# the truth. The limits are those that Hebog is held to.
components:
  # Beside "finder", the other ways in which Rapthor could use radio/find. To skip them, take them out of the lanes below.
  continuum-zero: { use: radio/find, background: zero }
  compact-estimated: { use: radio/find, profile: compact }
  compact-zero: { use: radio/find, profile: compact, background: zero }

experiments:
  - id: rapthor-simulated
    description: over 2,000 detections, so that a false share of 1% can be told from chance
    labels: [rapthor, peers]
    matrix:
      lane: &lanes [finder, continuum-zero, compact-estimated, compact-zero]
    dataset:
      - {
          use: radio/sky,
          as: sky,
          maps: true,
          size: 2048,
          sources: 2700,
          snr: [3, 300],
          noise_gradient: 0.5,
          blanks: [{ x: [900, 1150], y: [900, 1150] }],
        }
      - radio/negate
    <<: &both-signs # The last of each is what radio/agreement reads.
      reference:
        - { use: pybdsf, as: pybdsf-negated }
        - { use: pybdsf, as: pybdsf, in: { image: sky.image } }
      workflow:
        - { use: "{lane}", as: negated }
        - { use: "{lane}", in: { image: sky.image } }
      scorers:
        - { use: radio/agreement, in: { image: sky.image } }
        - { use: radio/false-islands, in: { negated-mask: negated.mask } }
        - { use: radio/false-islands, as: control, of: reference, in: { negated-mask: pybdsf-negated.mask } }
    gates:
      <<:
        - &loses-nothing-real
          real_lost: { max: 0.01, because: what is lost from the model is not calibrated on }
          real_lost_worst: { max: 0.02, because: no kind of place may bear the loss }
        - &keeps-the-faint
          kept_shortfall: { max: 0.05, because: faint sources must be kept about as often as with PyBDSF }
        - &keeps-the-bright
          kept_from_snr10: { min: 1, because: 10 sigma is 5 sigma clear of the threshold }
      false_island_share: { max: 0.01, because: false islands put noise into the model }
      control.false_island_share: { max: 0.01, because: PyBDSF shows that the limit can be met }

  - id: rapthor-real
    description: a few false islands are over 1% of so few, for PyBDSF too, so they are only reported
    labels: [rapthor, real, peers]
    matrix:
      lane: *lanes
      image: &images [lotss-dr1-p205, sim-sdc1-cutout, lofar-lsmtool-sector]
    dataset: [survey-image, { use: radio/cutout, as: sky, size: 400 }, radio/negate]
    <<: *both-signs
    gates: *loses-nothing-real

  - id: rapthor-injected
    labels: [rapthor, real, peers]
    matrix: { lane: *lanes, image: *images, seed: [1, 2, 3] }
    dataset: [survey-image, { use: radio/cutout, size: 400 }, radio/inject]
    reference: pybdsf
    workflow: "{lane}"
    scorers: [radio/agreement]
    gates: *keeps-the-bright

  - id: rapthor-pooled
    description: in one small image, a single source is nine points
    labels: [rapthor, real, peers]
    matrix: { lane: *lanes }
    needs: [rapthor-injected]
    scorers: [{ use: radio/pool, cells: "{lane}", in: { decisions: rapthor-injected.decisions } }]
    gates: { <<: [*loses-nothing-real, *keeps-the-faint] }
