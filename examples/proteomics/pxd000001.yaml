# Four proteins were spiked into Erwinia carotovora. Does a search of the public spectra find a peptide of each?
experiments:
  - id: pxd000001
    labels: [network]
    dataset: { use: proteomics/pride, accession: PXD000001, spectra: PRIDE_Exp_Complete_Ac_22134.pride.mgf.gz }
    database:
      use: proteomics/uniprot
      query: organism_id:218491 OR accession:P00924 OR accession:P02769 OR accession:P00489 OR accession:P62894
    workflow: { use: sage, settings: pxd000001.sage.json }
    scorers:
      - { use: proteomics/expected, peptides: [GNPTVEVELTTEK, HLVDEPQNLIK, EIWGVEPSR, TGPNLHGLFGR] }
    gates:
      recovered_peptides: { min: 4, because: "enolase, albumin, phosphorylase and cytochrome c were all spiked in" }
