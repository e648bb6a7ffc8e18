"""PyBDSF with its defaults, writing the products that radio/find writes. Usage: run_pybdsf.py IMAGE"""

import sys

import bdsf

image = bdsf.process_image(sys.argv[1], quiet=True, outdir=".")
for kind, name in [("srl", "sources"), ("gaul", "gaussians")]:
    image.write_catalog(outfile=f"{name}.fits", catalog_type=kind, format="fits")
for kind, name in [("rms", "rms"), ("island_mask", "mask")]:
    image.export_image(outfile=f"{name}.fits", img_type=kind)
