# The finder under test, and what it is compared with. To check another, change "finder": to radio/hebog, radio/aegean,
# or a command of your own whose outputs are sources, rms and mask.
components:
  finder: { use: radio/find }

  pybdsf: { use: radio/pybdsf, settings: rapthor, requires: { program: pybdsf, install: pip install bdsf } }

  # Public images, in the folder radio/images of TRUTHGATE_DATA. For a download, use "url" in place of "files".
  survey-image:
    use: files
    requires: { variable: TRUTHGATE_DATA }
    inputs: { image: "${TRUTHGATE_DATA}/radio/images/{image}.fits" }
