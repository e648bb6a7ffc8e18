"""Runs Aegean, and writes the products of radio/find here. Usage: run_aegean.py IMAGE SETTINGS_AS_JSON"""

import json
import sys

import numpy as np
from AegeanTools.source_finder import SourceFinder, find_islands
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS

COLUMNS = {
    "deg": ["ra", "err_ra", "dec", "err_dec"],
    "Jy": ["peak_flux", "err_peak_flux", "int_flux", "err_int_flux", "local_rms"],
    "arcsec": ["a", "b"],
    "": ["pa", "island", "source", "flags"],
}


def main(path, given):
    if fits.getheader(path).get("CTYPE1", "").startswith(("GLON", "GLAT")):
        sys.exit("Aegean would give Galactic coordinates the names RA and Dec; regrid the image")
    options = {"innerclip": given["detection_sigma"], "outerclip": given["island_sigma"], "nonegative": True}
    options.update(given["options"])
    finder = SourceFinder()
    components = finder.find_sources_in_image(path, cores=given["threads"], progress=False, **options)

    table = Table()
    for unit, names in COLUMNS.items():
        for name in names:
            table[name] = np.array([getattr(component, name) for component in components], dtype=float)
            table[name].unit = unit or None
    # Aegean's sources are its Gaussians.
    for name in ["sources", "gaussians"]:
        table.write(f"{name}.fits")

    # It writes no mask, so its islands of positive pixels are drawn here. Its image has lost the background by now.
    mask = np.zeros(finder.img.shape, dtype=np.uint8)
    positive = np.clip(finder.img, 0, None)
    for island in find_islands(positive, 0 * positive, finder.rmsimg, options["innerclip"], options["outerclip"]):
        (top, bottom), (left, right) = island.bounding_box
        mask[top:bottom, left:right] |= ~island.mask
    header = WCS(fits.getheader(path)).celestial.to_header()
    fits.writeto("mask.fits", mask, header)
    fits.writeto("rms.fits", finder.rmsimg.astype(np.float32), header)


# Its noise estimate starts processes, which may import this file again.
if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
