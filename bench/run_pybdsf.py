"""PyBDSF, writing the products that radio/find writes. Usage: run_pybdsf.py IMAGE [default|rapthor] [ROUND_BEAM_DEG]"""

import sys

import bdsf

SETTINGS = {
    "default": {},
    "rapthor": {
        "mean_map": "zero",
        "rms_map": True,
        "rms_box": (150, 50),
        "adaptive_rms_box": True,
        "rms_box_bright": (35, 7),
        "adaptive_thresh": 75,
        "thresh": "hard",
        "thresh_pix": 5,
        "thresh_isl": 3,
        "atrous_do": True,
        "atrous_jmax": 3,
    },
}

options = SETTINGS[sys.argv[2] if len(sys.argv) > 2 else "default"]
if len(sys.argv) > 3:
    # PyBDSF refuses a header without BPA, even when the beam is round.
    options["beam"] = (float(sys.argv[3]), float(sys.argv[3]), 0)
image = bdsf.process_image(sys.argv[1], quiet=True, outdir=".", **options)
for kind, name in [("srl", "sources"), ("gaul", "gaussians")]:
    image.write_catalog(outfile=f"{name}.fits", catalog_type=kind, format="fits")
for kind, name in [("rms", "rms"), ("island_mask", "mask")]:
    image.export_image(outfile=f"{name}.fits", img_type=kind)
