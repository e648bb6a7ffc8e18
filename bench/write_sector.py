"""Writes what Rapthor has beside an image. Usage: write_sector.py IMAGE TRUTH [COMPONENTS]

The sky models are as WSClean writes them: points around each source of 3 sigma or more, three each by default.
"""

import sys

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS

header = fits.getheader(sys.argv[1])
wcs = WCS(header).celestial
truth = fits.getdata(sys.argv[2])
sources = truth[truth["SNR"] >= 3]
count = int(sys.argv[3]) if len(sys.argv) > 3 else 3 * len(sources)

shares = [(0.05, 0.05), (0.05, 0.95), (0.95, 0.95), (0.95, 0.05), (0.05, 0.05)]
np.save("vertices.npy", wcs.wcs_pix2world(np.array(shares) * [header["NAXIS1"], header["NAXIS2"]], 0))

random = np.random.default_rng(1)
owners = sources[np.arange(count) % len(sources)]
ras, decs = wcs.wcs_pix2world(*(owners[axis] + random.normal(0, 2, count) for axis in ["Xposn", "Yposn"]), 0)


def sexagesimal(value, mark):
    whole, rest = divmod(round(value * 3_600_000), 3_600_000)
    return f"{whole:02}{mark}{rest // 60_000:02}{mark}{rest % 60_000 / 1000:06.3f}"


for name, gain in [("true", 1), ("apparent", 0.8)]:
    with open(f"{name}.txt", "w") as model:
        model.write("Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, ReferenceFrequency='144e6', ")
        model.write("MajorAxis, MinorAxis, Orientation\n")
        for index, (ra, dec, flux) in enumerate(zip(ras, decs, gain * owners["Total_flux"] * len(sources) / count)):
            position = f"{sexagesimal(ra / 15, ':')},{sexagesimal(dec, '.')}"
            model.write(f"s0c{index},POINT,{position},{flux:.7g},[-0.7,0.1],false,144e6,,,\n")
