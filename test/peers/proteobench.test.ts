import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scoreQuant } from '../../dist/proteomics.js';
import { MODULES } from '../../src/kits/proteomics/score/modules.js';
import { python } from '../support/peers.js';
import { dataFile, expectProteoBench } from '../support/proteomics.js';
import { ROOT, testWithData, workspace } from '../support/workspace.js';

const IDS = {
  'dda-ion-qexactive': 'DDA_ion_QExactive',
  'dda-ion-astral': 'DDA_ion_Astral',
  'dda-peptidoform': 'DDA_peptidoform',
  'dia-ion-aif': 'DIA_ion_AIF',
  'dia-ion-astral': 'DIA_ion_Astral',
  'dia-ion-diapasef': 'DIA_ion_diaPASEF',
  'dia-ion-zenotof': 'DIA_ion_ZenoTOF',
  'dia-ion-lowinput': 'DIA_ion_lowinput',
  'dia-ion-plasma': 'DIA_ion_plasma',
};

// Writes a random table for every tool of a module, with the names of runs and columns that ProteoBench itself expects.
const TABLES = `
import pandas as pd
sys.path.insert(0, given["bench"])
from run_proteobench import MODULE_SETTINGS_DIRS, ParseSettingsBuilder, parse_ion, score
module = given["module"]
mapper = parse_ion.__file__.replace("parse_ion.py", "io_parse_settings/mapper.csv")
builder = ParseSettingsBuilder(MODULE_SETTINGS_DIRS[module], module)
random = np.random.default_rng(1)
NAMES = ["sp|P04075|ALDOA_HUMAN", "sp|P32324|EF2_YEAST", "sp|P0A6F5|CH60_ECOLI", "sp|Cont_P00722|BGAL_ECOLI", "sp|X|X_OTHER"]
BARE = {"DIA-NN": ";", "FragPipe (DIA-NN quant)": ";", "Spectronaut": ";", "MetaMorpheus": ";", "AlphaDIA": ";", "MaxQuant": ";", "WOMBAT": ","}
OXIDISED = {
    "MaxQuant": ["M(ox)", "M(Oxidation (M))"], "FragPipe": ["C[57.0215]", "C[57.0216]"], "AlphaPept": ["oxM"], "PEAKS": ["M(+15.99)"],
    "i2MassChroQ": ["M[MOD:00425]", "M[MOD:00719]"], "quantms": ["M(Oxidation)"], "DIA-NN": ["M(UniMod:35)"], "FragPipe (DIA-NN quant)": ["M(UniMod:35)"],
}

def rows_of(tool, settings):
    column = {ours: theirs for theirs, ours in settings.mapper.items()}
    for _ in range(300):
        proteins = list(random.choice(NAMES, 1 + (random.random() < 0.1)))
        if tool in BARE: proteins = [name.split("|")[1] for name in proteins]
        proteins = BARE.get(tool, ";").join(proteins)
        plain = "".join(random.choice(list("ADEF"), 3)) + "K"
        is_modified = random.random() < 0.4
        modified = (random.choice(OXIDISED.get(tool, ["M[Oxidation]"])) if is_modified else "M") + plain
        row = {column["Sequence"]: modified, column.get("Modified sequence", column["Sequence"]): modified, column.get("Proteins", "Protein Group"): proteins}
        if "Charge" in column: row[column["Charge"]] = random.integers(2, 4)
        if tool == "FragPipe": row |= {"Modified Sequence": modified, "Mapped Proteins": NAMES[1] if random.random() < 0.1 else None}
        if tool == "AlphaPept": row["decoy"] = random.random() < 0.1
        if tool == "MetaMorpheus": row["Full Sequences Mapped"] = 1 + (random.random() < 0.1)
        if tool == "AlphaDIA": row |= {"sequence": "M" + plain, "mods": "Oxidation@M" * is_modified, "mod_sites": "1.0"[:is_modified] or None}
        if tool in ("ProlineStudio", "MSAngel"):
            row = {"sequence": f"M{plain}{_}", "modifications": "Oxidation (M1)" * is_modified, column["Charge"]: 2, "samesets_accessions": proteins, "subsets_accessions": NAMES[1] * (random.random() < 0.1)}
        amount = lambda: 0 if random.random() < 0.3 else 10 ** random.uniform(4, 6)
        if "Raw file" not in column:
            yield row | {run: amount() for run in settings.condition_mapper}
            continue
        decoys = {name: amount() for name in ("FG.Quantity", "Precursor.Normalised") if tool == "Spectronaut" or "DIA-NN" in tool}
        for run in [*settings.condition_mapper, "blank"]:
            yield row | decoys | {column["Raw file"]: run, column.get("Intensity", "Intensity"): amount()}

scored = []
for tool in builder.INPUT_FORMATS:
    frame = pd.DataFrame(rows_of(tool, builder.build_parser(tool)))
    # For this module ProteoBench expects FragPipe's columns without the word that FragPipe ends them with.
    if tool == "FragPipe" and "lowinput" in module: frame = frame.join(frame.filter(like="_DIA_").add_suffix(" Intensity"))
    if tool == "AlphaDIA": frame.loc[0, ["mods", "mod_sites"]] = "Oxidation@M;Acetyl@Protein_N-term", "1;0"
    path = tool + (".xlsx" if tool in ("ProlineStudio", "MSAngel") else ".parquet" if tool == "DIA-NN" and "Astral" in module else ".txt")
    if path.endswith("xlsx"): frame.to_excel(path, sheet_name="Quantified peptide ions", index=False)
    elif path.endswith("parquet"): frame.to_parquet(path, row_group_size=500, compression="zstd" if "DIA" in module else "snappy")
    else: frame.to_csv(path, sep="," if tool in ("AlphaPept", "PEAKS", "WOMBAT", "quantms") else "\\t", index=False)
    scored.append({"path": path, "results": score(path, tool, module)})
print(json.dumps({"mapper": mapper, "scored": scored}, default=float))`;

test.each(Object.keys(MODULES))('every tool of %s scores as in ProteoBench', async (module) => {
  const space = workspace();
  const given = { module: `quant_lfq_${IDS[module]}`, bench: join(ROOT, 'bench') };
  const { mapper, scored } = python(TABLES, given, space.folder, { PYTHONDONTWRITEBYTECODE: '1' });
  expect(scored.length).toBeGreaterThan(2);
  for (const { path, results } of scored) {
    const { metrics } = await scoreQuant(space.path(path), {
      module,
      mapper,
      levels: Object.keys(results).map(Number),
    });
    expectProteoBench(metrics, results, path);
  }
});

testWithData('a real report scores the same as Parquet, as a workbook and from a European locale', async () => {
  const [space, report] = [workspace(), dataFile('proteobench/dia_ion_aif/DIANN_1.9_beta_sample_report.tsv')];
  const script = `
import pandas as pd
frame = pd.read_csv(given, sep="\\t")
frame.to_parquet("a.parquet", compression="zstd")
frame.to_excel("b.xlsx", index=False, startrow=2)
frame.to_csv("c.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\\r\\n")
print(0)`;
  python(script, report, space.folder);
  const score = (path) => scoreQuant(path, { module: 'dia-ion-aif', mapper: dataFile('proteobench/mapper.csv.gz') });
  for (const name of ['a.parquet', 'b.xlsx', 'c.csv'])
    expect(await score(space.path(name)), name).toEqual(await score(report));
});
