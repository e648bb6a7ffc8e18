"""A very small source finder: the brightest pixels above 5 sigma. Usage: find_peaks.py IMAGE OUT.csv

It needs no packages, and reads only what radio/sky writes: float32 pixels in the SIN projection.
"""

import array
import csv
import math
import statistics
import sys


def read_image(path):
    header = {}
    with open(path, "rb") as file:
        while "END" not in header:
            for _ in range(36):
                card = file.read(80).decode()
                header[card[:8].strip()] = card[10:].strip()
        pixels = array.array("f")
        pixels.fromfile(file, int(header["NAXIS1"]) * int(header["NAXIS2"]))
    if sys.byteorder == "little":
        pixels.byteswap()
    return header, pixels


def to_sky_deg(header, x, y):
    east = math.radians((x + 1 - float(header["CRPIX1"])) * float(header["CDELT1"]))
    north = math.radians((y + 1 - float(header["CRPIX2"])) * float(header["CDELT2"]))
    depth = math.sqrt(1 - east**2 - north**2)
    dec0 = math.radians(float(header["CRVAL2"]))
    ra_offset = math.atan2(east, depth * math.cos(dec0) - north * math.sin(dec0))
    dec = math.asin(north * math.cos(dec0) + depth * math.sin(dec0))
    return float(header["CRVAL1"]) + math.degrees(ra_offset), math.degrees(dec)


def main(image_path, table_path):
    header, pixels = read_image(image_path)
    width = int(header["NAXIS1"])
    # Sources are positive, so the negative pixels show the noise alone.
    rms = math.sqrt(statistics.fmean(value**2 for value in pixels if value < 0))
    neighbours = [dy * width + dx for dy in range(-2, 3) for dx in range(-2, 3)]
    with open(table_path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["RA", "DEC", "Peak_flux"])
        for index, value in enumerate(pixels):
            if value > 5 * rms and all(value >= pixels[(index + step) % len(pixels)] for step in neighbours):
                table.writerow([*to_sky_deg(header, index % width, index // width), value])


if __name__ == "__main__":
    main(*sys.argv[1:])
