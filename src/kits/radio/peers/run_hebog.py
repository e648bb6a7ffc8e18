"""Runs Hebog, and writes the products of radio/find here. Usage: run_hebog.py IMAGE SETTINGS_AS_JSON"""

import json
import sys
from pathlib import Path

from astropy.io import fits
from hebog import SourceFinderConfig, SourceFinderRequest, find_sources
from hebog.executors import ThreadExecutor

given = json.loads(sys.argv[2])
options = {
    "detection_threshold_sigma": given["detection_sigma"],
    "island_threshold_sigma": given["island_sigma"],
    "minimum_island_pixels": 7,
    "profile": given["profile"],
    "background": given["background"],
    **given["options"],
}
found = Path("found")
request = SourceFinderRequest(image_path=Path(sys.argv[1]), output_directory=found, run_id="truthgate")
with ThreadExecutor(given["threads"]) as executor:
    find_sources(request, SourceFinderConfig(**options), executor)

with fits.open(found / "catalogue.fits") as tables:
    tables["SOURCES"].writeto("sources.fits")
    tables["GAUSSIAN_COMPONENTS"].writeto("gaussians.fits")
(found / "rms.fits").rename("rms.fits")
(found / "source-mask.fits").rename("mask.fits")
