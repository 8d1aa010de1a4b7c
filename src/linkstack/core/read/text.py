"""Turn texts into vectors."""

from typing import Any

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.settings import Device, TextSettings
from linkstack.core.store.arrays import chunks_of
from linkstack.core.workflow.progress import progress

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
MOST_WORDS = 100_000


def text_vectors(texts: list[str], settings: TextSettings, device: Device) -> np.ndarray:
    """Return a matrix with one vector per text, made by TF-IDF and SVD or by the model that `settings` names.

    With TF-IDF, the matrix has no columns if the texts have too few words in common.
    """
    if settings.model == "tfidf":
        return _latent_words(texts, settings.dim)
    model = _sentence_model(settings.model, device)
    return np.vstack([model.encode(texts[chunk]) for chunk in progress(chunks_of(len(texts), 512), "chunks of texts")])


def _latent_words(texts: list[str], dim: int) -> np.ndarray:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(
        token_pattern=WORD, stop_words="english", min_df=2, max_features=MOST_WORDS, sublinear_tf=True, dtype=np.float32
    )
    try:
        weights = words.fit_transform(texts)
        return TruncatedSVD(min(dim, *weights.shape), random_state=0).fit_transform(weights)
    except ValueError:  # fewer than two words occur in two texts
        return np.empty((len(texts), 0), np.float32)


def _sentence_model(name: str, device: Device) -> Any:
    from linkstack.core.nn.devices import choose_device

    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError("config key text.model needs the extra `text`: pip install '.[text]'") from None
    try:
        return SentenceTransformer(name, device=str(choose_device(device)))
    except (OSError, ValueError) as error:
        raise InputError(f"config key text.model: {name} cannot be loaded. {error}") from None
