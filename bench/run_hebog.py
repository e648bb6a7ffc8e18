"""Hebog's continuum profile, with Rapthor's thresholds. Usage: run_hebog.py IMAGE THREADS"""

import sys
from pathlib import Path

from hebog import SourceFinderConfig, SourceFinderRequest, find_sources
from hebog.executors import ThreadExecutor

request = SourceFinderRequest(image_path=Path(sys.argv[1]), output_directory=Path("found"), run_id="bench")
config = SourceFinderConfig(detection_threshold_sigma=5.0, island_threshold_sigma=3.0, minimum_island_pixels=7)
with ThreadExecutor(int(sys.argv[2])) as executor:
    find_sources(request, config, executor)
