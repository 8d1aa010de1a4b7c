"""What a CAFA entrant starts from: FASTA files, a language model, and GAF files."""

import gzip
import logging
import os
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from test_proteins import prepared

from linkstack.common.errors import InputError
from linkstack.companions.proteins.annotations import read_annotations
from linkstack.companions.proteins.demo import write_demo
from linkstack.companions.proteins.fasta import read_fasta
from linkstack.companions.proteins.language_model import embed
from linkstack.companions.proteins.obo import read_obo
from linkstack.companions.proteins.settings import LanguageModelSettings
from workflow import Workflow

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"


@pytest.fixture
def folder(tmp_path):
    write_demo(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def transformers():
    return __import__("transformers") if os.environ.get("LINKSTACK_ALL_TESTS") else pytest.importorskip("transformers")


@pytest.fixture(scope="module", params=["esm", "t5"])
def tiny_model(request, transformers, tmp_path_factory):
    """An untrained model of each kind, and its encoder. Both get ESM's tokenizer."""
    folder, tokens = tmp_path_factory.mktemp("model"), ["<cls>", "<pad>", "<eos>", "<unk>", *RESIDUES, "X", "<mask>"]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    transformers.EsmTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    if request.param == "esm":
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        config = transformers.EsmConfig(vocab_size=26, pad_token_id=1, position_embedding_type="rotary", **sizes)
        model = encoder = transformers.EsmModel(config)
    else:
        config = transformers.T5Config(vocab_size=26, d_model=16, d_kv=4, d_ff=16, num_layers=1, num_heads=2)
        encoder = (model := transformers.T5Model(config)).encoder
    model.eval().save_pretrained(folder)
    return folder, encoder


def gaf(*rows):
    lines = (
        f"UniProtKB\t{p}\tGENE\t{q}\t{term}\tPMID:1\t{code}\t\tF\t\t\tprotein\ttaxon:1\t20230101\tDB\t\t"
        for p, q, term, code in rows
    )
    return "\n".join(["!gaf-version: 2.2", "!", *lines, ""])


def test_a_vector_is_the_mean_over_all_residues_whatever_shares_its_batch(tiny_model):
    folder, encoder = tiny_model

    def states(piece):
        tokens = [0, *(4 + f"{RESIDUES}X".index(residue) for residue in piece), 2]
        return encoder(input_ids=torch.tensor([tokens])).last_hidden_state[0, 1:-1].detach().numpy()

    settings = LanguageModelSettings(name=str(folder), max_residues=8, batch_residues=20)
    found = embed(["MU", "ACDEFGHIKLMN", "WYWYWYW"], settings, torch.device("cpu"))
    expected = [states("MX"), np.vstack([states("ACDEFG"), states("HIKLMN")]), states("WYWYWYW")]
    np.testing.assert_allclose(found, [each.mean(axis=0) for each in expected], atol=1e-5)


@pytest.mark.parametrize("tiny_model", ["t5"], indirect=True)
def test_a_model_that_lacks_a_layer_is_refused(tiny_model, transformers, tmp_path):
    folder = shutil.copytree(tiny_model[0], tmp_path / "model")
    (config := transformers.AutoConfig.from_pretrained(folder)).num_hidden_layers = 2
    config.save_pretrained(folder)
    with pytest.raises(InputError, match=r"lacks the weights encoder\.block\.1\."):
        embed(["MA"], LanguageModelSettings(name=str(folder)), torch.device("cpu"))


@pytest.mark.parametrize("tiny_model", ["esm"], indirect=True)
def test_the_workflow_learns_from_sequences_and_a_gaf_file_alone(tiny_model, tmp_path):
    files, rng = {"train_terms": "goa.gaf"}, np.random.default_rng(0)
    settings = {"language_model": {"name": str(tiny_model[0])}, "files": files, "folds": 2, "network": {"networks": 1}}
    flow = Workflow(tmp_path, None, {"proteins": settings})
    write_demo(flow.data)
    for path in flow.data.glob("*.tsv"):
        path.unlink()
    records = [f">P{n}\n{''.join(rng.choice(list(RESIDUES[n % 2 * 10 :][:10]), 30))}\n" for n in range(100)]
    (flow.data / "train_sequences.fasta").write_text("".join(records[:80]))
    (flow.data / "testsuperset.fasta").write_text("".join(records[80:]))
    (flow.data / "goa.gaf").write_text(
        gaf(*((f"P{n}", "enables", f"GO:000000{1 + 3 * (n % 2)}", "IDA") for n in range(80)))
    )
    flow.run("proteins")
    listed = pd.read_csv(flow.results / "proteins.tsv", sep="\t", names=["id", "term", "score"])
    scores = listed[listed["term"] == "GO:0000004"].set_index("id")["score"]
    assert set(scores.index[scores > 0.5]) == {f"P{n}" for n in range(81, 100, 2)}
    assert flow.pending("proteins", proteins={"min_taxon": 3}) == {"read", "base/network", "stack", "submit", "report"}


def test_fasta_as_uniprot_and_cafa_write_it(tmp_path):
    text = (
        "\ufeff; a comment\n>sp|P1|A_HUMAN Kinase 2 OS=Homo sapiens OX=9606 GN=A\nMKV\nlla*\n\n"
        ">P2 sp|P2|B_MOUSE Name OX=10090\nMA C\n>P3\t559292\nMW\n>P4 subunit 12\nM\n>P4 subunit 12\nM"
    )
    (tmp_path / "a.fasta.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    expected = [["P1", "MKVLLA", "9606"], ["P2", "MAC", "10090"], ["P3", "MW", "559292"], ["P4", "M", ""]]
    assert read_fasta(tmp_path / "a.fasta.gz").to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MKV\n>P1\nMA\n", "line 1: a FASTA file starts with >"),
        (">P1\nMA\n>P2\n>P3\nMA\n", "line 3: a header must have a sequence"),
        (">P1\nMA\nP2 kinase\nMA\n", "line 3: a sequence holds only"),
        (">P1\nMA\n>P1\nMC\n", "line 3: protein P1 is listed twice"),
    ],
)
def test_a_damaged_fasta_file_is_named(tmp_path, text, message):
    (tmp_path / "a.fasta").write_text(text)
    with pytest.raises(InputError, match=rf"a\.fasta, {message}"):
        read_fasta(tmp_path / "a.fasta")


@pytest.mark.parametrize("name", ["testsuperset.fasta", "test_taxonomy.tsv"])
def test_the_test_proteins_taxa_may_come_from_a_file_of_their_own(folder, name):
    expected, taxa = prepared(folder).part("features").copy(), pd.read_csv(folder / "taxonomy.tsv", sep="\t")
    taxa[:500].to_csv(folder / "taxonomy.tsv", sep="\t", index=False)
    fasta = "".join(f">{protein}\t{taxon}\nMA\n" for protein, taxon in taxa[500:].to_numpy())
    (folder / name).write_text(fasta if "fasta" in name else taxa[500:].to_csv(sep="\t", index=False))
    np.testing.assert_array_equal(prepared(folder).part("features"), expected)


def test_a_gaf_file_gives_its_experimental_rows_as_labels_and_only_the_others_as_features(folder, caplog):
    rows = [
        ("enables", 4, "IDA"),
        ("NOT|enables", 5, "IDA"),
        ("", 6, "IEA"),
        ("NOT", 7, "ISS"),
        ("", 1, "ND"),
        ("", 8, "TAS"),
    ]
    rows = [("P1", qualifier, f"GO:{term:07}", code) for qualifier, term, code in [*rows, ("", 999, "IEA")]]
    (path := folder / "goa.gaf.gz").write_bytes(gzip.compress(gaf(*rows, ("Q9", "", "GO:0000009", "IDA")).encode()))
    (table := folder / "goa.tsv").write_text(
        "EntryID,Qualifier,term,Evidence Code\n" + "\n".join(map(",".join, rows[:-1]))
    )
    obo, proteins = read_obo(folder / "go-basic.obo"), pd.Index(["P1"])

    def terms(source, **options):
        return {int(term[3:]) for term in obo.ontology.terms[read_annotations(source, obo, proteins, **options)[:, 1]]}

    with caplog.at_level(logging.INFO):
        assert terms(path, must_be_in=folder) == {4, 8} and terms(table) == {4, 6, 8}
        assert terms(path, electronic=True) == terms(table, electronic=True) == {6}
    assert "2 rows are left out, since they have an experimental" in caplog.text and "does not define" in caplog.text


def test_electronic_annotations_that_are_the_labels_never_reach_the_stacker(folder, caplog):
    labels, path = pd.read_csv(folder / "train_terms.tsv", sep="\t"), folder / "electronic_terms.tsv"
    labels.assign(evidence="IMP").to_csv(path, sep="\t", index=False)
    assert prepared(folder).electronic() == [] and "has no electronic annotation" in caplog.text
    for table, message in (
        (labels, " holds 100% of its proteins' training annotations"),
        (labels.assign(evidence="IEA"), " holds 100%"),
        (labels[::2].assign(evidence="ECO:0000314"), ", line 2: the evidence must be one GO code"),
    ):
        table.to_csv(path, sep="\t", index=False)
        with pytest.raises(InputError, match=rf"electronic_terms\.tsv{message}"):
            prepared(folder)
