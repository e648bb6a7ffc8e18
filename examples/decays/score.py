"""A scorer: the share of true half-lives that lie within two standard errors of their fit."""

import csv
import sys


def read(path):
    with open(path) as file:
        return {row["isotope"]: row for row in csv.DictReader(file)}


fits, truth = read(sys.argv[1]), read(sys.argv[2])
covered = sum(
    abs(float(fit["half_life"]) - float(truth[isotope]["half_life"])) <= 2 * float(fit["error"])
    for isotope, fit in fits.items()
)
with open("metrics.tsv", "w") as file:
    file.write(f"isotopes {len(truth)}\ncoverage {covered / len(truth)}\n")
