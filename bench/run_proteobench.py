"""Scores a table with ProteoBench's own code, at every level: TABLE TOOL MODULE_ID."""

import collections
import sys

from proteobench.datapoint.quant_datapoint import QuantDatapointHYE, QuantDatapointPYE
from proteobench.io.parsing import parse_ion, parse_peptidoform
from proteobench.io.parsing.parse_settings import ParseSettingsBuilder
from proteobench.modules.constants import MODULE_SETTINGS_DIRS
from proteobench.score.quantscoresHYE import QuantScoresHYE


def score(table, tool, module_id):
    is_ion, is_plasma = "_ion_" in module_id, "plasma" in module_id
    rows = (parse_ion if is_ion else parse_peptidoform).load_input_file(table, tool)
    settings = ParseSettingsBuilder(MODULE_SETTINGS_DIRS[module_id], module_id).build_parser(tool)
    feature = "precursor ion" if is_ion else "peptidoform"
    scores = QuantScoresHYE(feature, settings.species_expected_ratio(), settings.species_dict())
    features = scores.generate_intermediate(*settings.convert_to_standard_format(rows))
    datapoint = (QuantDatapointPYE if is_plasma else QuantDatapointHYE).generate_datapoint(
        features, tool, collections.defaultdict(str), max_nr_observed=12 if is_plasma else 6
    )
    return datapoint["results"]


if __name__ == "__main__":
    for name, value in score(*sys.argv[1:])[3].items():
        print(name, value)
