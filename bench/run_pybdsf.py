"""PyBDSF, writing the products that radio/find writes. Usage: run_pybdsf.py IMAGE [default|rapthor]"""

import sys

import bdsf
from astropy.io import fits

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
header = fits.getheader(sys.argv[1])
if "BPA" not in header:
    # PyBDSF refuses such a header, even when the beam is round.
    options["beam"] = (header["BMAJ"], header["BMIN"], 0)
image = bdsf.process_image(sys.argv[1], quiet=True, outdir=".", **options)
for kind, name in [("srl", "sources"), ("gaul", "gaussians")]:
    image.write_catalog(outfile=f"{name}.fits", catalog_type=kind, format="fits")
for kind, name in [("rms", "rms"), ("island_mask", "mask")]:
    image.export_image(outfile=f"{name}.fits", img_type=kind)
