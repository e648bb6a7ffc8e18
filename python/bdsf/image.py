"""The result of a search."""

import json
import os
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path

from .options import refuse, require, to_flags

CATALOGUES = {"srl": "sources.fits", "gaul": "gaussians.fits"}
MAPS = {"rms": "rms.fits", "island_mask": "mask.fits"}


def find_sources(arguments):
    program = shutil.which(os.environ.get("TRUTHGATE_COMMAND", "truthgate"))
    if not program:
        raise RuntimeError("bdsf needs the truthgate command; put it on PATH, or name it in TRUTHGATE_COMMAND")
    result = subprocess.run([program, "radio", "find", *arguments], capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip() or f"truthgate exited with code {result.returncode}")


class Image:
    """Its products lie in a temporary folder for as long as it lives."""

    def __init__(self, filename, options):
        flags = to_flags(options)
        self.filename = os.fspath(filename)
        self._has_catalogues = options.get("stop_at") is None
        if options.get("outdir"):
            os.makedirs(options["outdir"], exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="truthgate-", dir=options.get("outdir"))).resolve()
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._folder = scratch / "found"
        find_sources([f"--out={self._folder}", *flags, "--", self.filename])

        diagnostics = json.loads((self._folder / "diagnostics.json").read_text(encoding="utf-8"))
        image, metrics = diagnostics["image"], diagnostics["metrics"]
        # Rapthor looks for these words.
        if isinstance(metrics["median_rms_jy"], dict):
            raise RuntimeError("All pixels in the image are blanked, or have no noise.")
        self._is_cube = image["channels"] > 1
        self._has_spectra = bool(options.get("spectralindex_do")) and self._is_cube
        self.shape = (1, image["channels"], image["width"], image["height"])
        self.nisl = metrics["islands"]
        if self._has_catalogues:
            self.nsrc, self.ngaus = metrics["sources"], metrics["gaussians"]

    def pix2sky(self, pixel):
        """RA and Dec in degrees of (x, y), counted from 0."""
        # Importing astropy takes longer than most searches.
        from astropy.io import fits
        from astropy.wcs import WCS

        position = WCS(fits.getheader(self._folder / "rms.fits")).celestial.pixel_to_world(*pixel)
        equatorial = position if hasattr(position, "ra") else position.icrs
        return [float(equatorial.ra.deg), float(equatorial.dec.deg)]

    def write_catalog(
        self, outfile, format="bbs", catalog_type="gaul", incl_chan=False, clobber=False, force_output=False, **others
    ):
        """As in PyBDSF, it writes nothing and returns False if there is no source, unless force_output is set."""
        refuse(others)
        require("format", format, ["fits"])
        require("catalog_type", catalog_type, list(CATALOGUES))
        if not self._has_catalogues:
            raise RuntimeError('there is no catalogue after stop_at="isl"')
        if incl_chan and not (self._has_spectra and catalog_type == "srl"):
            refuse(["incl_chan without a cube, spectralindex_do and catalog_type='srl'"])
        if not incl_chan and self._is_cube and catalog_type == "srl":
            refuse(["a cube's source list without incl_chan"])
        return (self.nsrc > 0 or force_output) and self._copy(CATALOGUES[catalog_type], outfile, clobber)

    def export_image(self, outfile, img_type="gaus_resid", img_format="fits", clobber=False, **others):
        refuse(others)
        require("img_type", img_type, list(MAPS))
        require("img_format", img_format, ["fits"])
        return self._copy(MAPS[img_type], outfile, clobber)

    def _copy(self, name, outfile, clobber):
        if os.path.exists(outfile) and not clobber:
            raise FileExistsError(f"{outfile} exists, and clobber is not set")
        shutil.copyfile(self._folder / name, outfile)
        return True
