# CAFA 5's files as they unzip, with the published numbers of terms. See docs/companions/proteins.md.
# snakemake --cores 8 proteins --configfile examples/cafa5.yaml --config data=FOLDER
name: cafa5
proteins:
  files:
    ontology: Train/go-basic.obo
    train_terms: Train/train_terms.tsv
    train_sequences: Train/train_sequences.fasta
    taxa: Train/train_taxonomy.tsv
    test_sequences: Test (Targets)/testsuperset.fasta
  # The smallest ESM-2. With a GPU, take a larger one, such as facebook/esm2_t33_650M_UR50D.
  language_model: {name: facebook/esm2_t6_8M_UR50D}
  terms: 13000
  models: [trees, logistic, network]
  trees: {terms: 4500}
  logistic: {terms: 13000}
  # A large set needs fewer passes than the defaults, which suit a few thousand proteins.
  network: {terms: 4500, networks: 1, epochs: 10}
