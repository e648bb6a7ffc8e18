"""A dataset: decay times for the workflow, and the half-lives behind them as truth."""

import csv
import math
import random
import sys

generator = random.Random(int(sys.argv[1]))
half_lives = {f"isotope-{number}": generator.uniform(1, 10) for number in range(100)}

with open("half_lives.csv", "w", newline="") as file:
    csv.writer(file).writerows([("isotope", "half_life"), *half_lives.items()])

with open("times.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(("isotope", "time"))
    for isotope, half_life in half_lives.items():
        writer.writerows((isotope, generator.expovariate(math.log(2) / half_life)) for _ in range(100))
