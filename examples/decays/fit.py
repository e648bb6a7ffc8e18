"""Stands in for your own program: each isotope's half-life, with its standard error times an optional factor."""

import collections
import csv
import math
import statistics
import sys

error_factor = float(sys.argv[2]) if len(sys.argv) > 2 else 1
times = collections.defaultdict(list)
with open(sys.argv[1]) as file:
    for row in csv.DictReader(file):
        times[row["isotope"]].append(float(row["time"]))

with open("fits.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(("isotope", "half_life", "error"))
    for isotope, decays in times.items():
        half_life = math.log(2) * statistics.fmean(decays)
        writer.writerow((isotope, half_life, error_factor * half_life / math.sqrt(len(decays))))
