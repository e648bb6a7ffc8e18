"""Runs PyBDSF, and writes the products of radio/find here. Usage: run_pybdsf.py IMAGE SETTINGS_AS_JSON"""

import json
import sys

import bdsf
from astropy.io import fits

RAPTHOR = {
    "mean_map": "zero",
    "rms_map": True,
    "rms_box": (150, 50),
    "adaptive_rms_box": True,
    "rms_box_bright": (35, 7),
    "adaptive_thresh": 75,
    "thresh": "hard",
    "atrous_do": True,
    "atrous_jmax": 3,
}

if "truthgate" in bdsf.__version__:
    sys.exit("this bdsf is truthgate's stand-in, and not PyBDSF")

path, given = sys.argv[1], json.loads(sys.argv[2])
options = {"thresh_pix": given["detection_sigma"], "thresh_isl": given["island_sigma"], "ncores": given["threads"]}
if given["settings"] == "rapthor":
    options.update(RAPTHOR)
header = fits.getheader(path)
if header.get("CTYPE1", "").startswith(("GLON", "GLAT")):
    sys.exit("PyBDSF would give Galactic coordinates the names RA and Dec; regrid the image")
# PyBDSF refuses a round beam without an angle, and an image without a frequency axis. The frequency is only a label.
if "BPA" not in header and "BMAJ" in header and header["BMAJ"] == header.get("BMIN"):
    options["beam"] = (header["BMAJ"], header["BMIN"], 0)
if not any(str(header.get(f"CTYPE{axis}")).startswith("FREQ") for axis in (3, 4)) and header.get("NAXIS3", 1) == 1:
    options["frequency"] = header.get("RESTFRQ") or header.get("RESTFREQ") or header.get("FREQ") or 1e9
options.update({name: tuple(value) if isinstance(value, list) else value for name, value in given["options"].items()})

image = bdsf.process_image(path, **{"quiet": True, "outdir": ".", **options})
for kind, name in [("srl", "sources"), ("gaul", "gaussians")]:
    image.write_catalog(outfile=f"{name}.fits", catalog_type=kind, format="fits", force_output=True)
for kind, name in [("rms", "rms"), ("island_mask", "mask")]:
    image.export_image(outfile=f"{name}.fits", img_type=kind)
