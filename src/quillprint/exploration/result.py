"""The result of ``explore``. Trees, edges and rows of tables refer to ``texts`` by index."""

from dataclasses import dataclass

from quillprint.exploration.concordance import Concordance
from quillprint.exploration.network import Edge
from quillprint.exploration.projections import PrincipalComponents, Projection
from quillprint.exploration.trees import Consensus, Tree
from quillprint.exploration.zeta import Contrast, ContrastGroup
from quillprint.runtime.arrays import Floats
from quillprint.runtime.results import Result


@dataclass(frozen=True)
class ExploredText:
    """A document or a sample of one. ``nearest`` indexes the closest text from another work."""

    id: str
    label: str
    author: str | None
    group: str | None
    words: int | None
    nearest: int | None


@dataclass(frozen=True)
class TextGroup:
    """The ``texts`` (a count) that have the value ``name`` in the column ``colour``.

    They are ``together`` if they form a branch of their own: in the consensus tree, if there is
    one. It is ``None`` if that would be trivially true, as for a group of one text.
    """

    name: str
    texts: int
    together: bool | None


@dataclass(frozen=True, kw_only=True)
class Exploration(Result):
    """The distances, trees, projections and distinctive words of a corpus.

    ``distances`` (n_texts, n_texts), ``tree``, ``pca`` and ``mds`` come from the one feature list
    of ``mfw`` and ``culling``. ``consensus`` and ``network`` come from all the lists.
    ``frequencies`` (n_texts, n_features) holds the percentages of ``features``.
    """

    main_table = "texts"

    name: str
    texts: tuple[ExploredText, ...]
    groups: tuple[TextGroup, ...]
    mfw: int
    culling: float
    distances: Floats
    tree: Tree
    consensus: Consensus | None
    consensus_mfw: tuple[int, int]
    pca: PrincipalComponents
    mds: Projection
    network: tuple[Edge, ...]
    distinctive: tuple[ContrastGroup, ...] = ()
    zeta: Contrast | None = None
    contexts: tuple[Concordance, ...] = ()
    features: tuple[str, ...]
    frequencies: Floats
