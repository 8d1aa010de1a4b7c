"""The section `proteins` of the config."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from linkstack.common.settings import MinibatchSettings, NonEmptySet, Section

BaseName = Literal["trees", "logistic", "network", "conditional_trees", "conditional_logistic"]
MODELS = get_args(BaseName)
FEWEST_KEPT = 1500  # of a protein's scores in the cache, however few are listed
Condition = Literal["rarest_parent", "any_parent"]


class Embedding(Section):
    """The names of a file of protein vectors and of the file that lists their proteins, in the same order."""

    vectors: str
    ids: str


class Files(Section):
    """The names of the input files within the data folder. Embeddings, if listed, replace the feature tables."""

    ontology: str = "go-basic.obo"
    train_terms: str = "train_terms.tsv"
    train_features: str = "train_features.tsv"
    test_features: str = "test_features.tsv"
    train_embeddings: list[Embedding] = Field(default_factory=list)
    test_embeddings: list[Embedding] = Field(default_factory=list)
    train_sequences: str = "train_sequences.fasta"
    test_sequences: str = "testsuperset.fasta"
    taxa: str = "taxonomy.tsv"
    test_taxa: str = "test_taxonomy.tsv"
    information: str = "IA.txt"
    electronic: str = "electronic_terms.tsv"
    known: str = "known_terms.tsv"
    test_terms: str = "test_terms.tsv"

    @model_validator(mode="after")
    def _embeddings_pair_up(self) -> Self:
        if len(self.train_embeddings) != len(self.test_embeddings):
            raise ValueError("train_embeddings and test_embeddings must list as many files")
        return self


class LanguageModelSettings(Section):
    """The model that embeds the sequences, by its name on Hugging Face or its folder, and how much it reads at once."""

    name: str | None = None
    max_residues: PositiveInt = 1022
    batch_residues: PositiveInt = 4000


class TreeSettings(Section):
    """The sketched trees' settings. `sketch` is the number of random projections that a tree is grown on."""

    terms: PositiveInt = 600
    trees: PositiveInt = 300
    rows: PositiveInt = 20_000  # the most proteins that one tree learns from
    learning_rate: PositiveFloat = 0.04
    depth: PositiveInt = 6
    min_leaf: PositiveInt = 10
    column_sampling: float = Field(default=0.3, gt=0, le=1)
    reg_lambda: PositiveFloat = 5
    sketch: PositiveInt = 16


class LogisticSettings(MinibatchSettings):
    """The logistic regression's settings. `landmarks` and `gamma` shape its kernel, and 0 landmarks makes it linear."""

    terms: PositiveInt = 2000
    landmarks: int = Field(default=1000, ge=0)
    gamma: PositiveFloat = 1.5
    l2: PositiveFloat = 0.07
    epochs: PositiveInt = 15
    batch: PositiveInt = 256
    min_batches: PositiveInt = 8
    learning_rate: PositiveFloat = 0.1
    weight_decay: NonNegativeFloat = 0


class NetworkSettings(MinibatchSettings):
    """The MLPs' size and training, how many are averaged, and how many of the most frequent terms they learn."""

    terms: PositiveInt = 1000
    networks: PositiveInt = 4
    width: PositiveInt = 256
    dropout: float = Field(default=0.55, ge=0, lt=1)
    input_dropout: float = Field(default=0.25, ge=0, lt=1)
    epochs: PositiveInt = 50
    batch: PositiveInt = 64
    min_batches: PositiveInt = 8
    learning_rate: PositiveFloat = 0.003


class GCNSettings(MinibatchSettings):
    """The stacker's size and training. `orders` is how many orders of the base models a prediction averages."""

    terms: PositiveInt = 300  # in each aspect
    layers: PositiveInt = 2
    width: PositiveInt = 16
    orders: PositiveInt = 4
    epochs: PositiveInt = 3
    batch: PositiveInt = 32
    min_batches: PositiveInt = 30
    learning_rate: PositiveFloat = 0.005


class Settings(Section):
    """All that the section `proteins` of the config can set."""

    files: Files = Files()
    language_model: LanguageModelSettings = LanguageModelSettings()
    terms: PositiveInt = 4000
    min_taxon: PositiveInt = 30
    folds: int = Field(default=5, ge=2)
    models: Annotated[list[BaseName], *NonEmptySet] = Field(default=["network"])
    condition: Condition = "rarest_parent"
    stacker: Literal["auto", "gcn", "mean"] = "auto"
    trees: TreeSettings = TreeSettings()
    logistic: LogisticSettings = LogisticSettings()
    network: NetworkSettings = NetworkSettings()
    gcn: GCNSettings = GCNSettings()
    min_score: float = Field(default=0.001, ge=1e-6, le=1)
    max_terms: PositiveInt = 1500

    def of_model(self, name: str) -> TreeSettings | LogisticSettings | NetworkSettings:
        """A base model's section, which its conditional variant shares."""
        return getattr(self, name.removeprefix("conditional_"))
