"""Rapthor's filter step in LSMTool, on whichever bdsf is installed.

Usage: run_lsmtool.py THREADS VERTICES TRUE_MODEL APPARENT_MODEL (IMAGE | --mask MASK)
"""

import time

START = time.perf_counter()

import os
import shutil
import sys

from lsmtool.filter_skymodel import bdsf as step

threads, vertices, true_model, apparent_model, *rest = sys.argv[1:]
filter_sources = step.filter_sources


def end_of_finder_part(*arguments):
    print("finder_s", time.perf_counter() - START, flush=True)
    return filter_sources(*arguments)


if rest[0] == "--mask":
    shutil.copyfile(rest[1], "mask.fits")
    filter_sources("mask.fits", vertices, true_model, apparent_model, None, None, True, True, "true.txt", "apparent.txt")
else:
    step.filter_sources = end_of_finder_part
    # The mask is written beside the image.
    os.symlink(rest[0], "image.fits")
    sources = step.filter_skymodel(
        "image.fits",
        None,
        true_model,
        apparent_model,
        "apparent.txt",
        "true.txt",
        vertices,
        thresh_isl=3,
        thresh_pix=5,
        keep_mask=True,
        output_catalog="sources.fits",
        output_flat_noise_rms="flat-rms.fits",
        output_true_rms="true-rms.fits",
        ncores=int(threads),
    )
    print("sources", sources)
