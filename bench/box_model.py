"""Writes boxed.pdb, with a model in the middle of a cubic cell, which gemmi needs: MODEL SIDE."""

import sys

import gemmi
import numpy as np

structure, side = gemmi.read_structure(sys.argv[1]), float(sys.argv[2])
centroid = np.mean([each.atom.pos.tolist() for each in structure[0].all()], 0)
structure[0].transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), gemmi.Vec3(*(side / 2 - centroid))))
structure.cell = gemmi.UnitCell(side, side, side, 90, 90, 90)
structure.spacegroup_hm = "P 1"
structure.write_minimal_pdb("boxed.pdb")
