"""Style vectors from which a low-rank subspace is removed without making them dense."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Embeddings:
    """Row ``i`` stands for ``vectors[i] - basis @ projections[i]``, with an orthonormal basis.

    The dot product of two such rows is that of their ``vectors`` minus that of their
    ``projections``, so the basis itself is not needed.
    """

    vectors: csr_array
    projections: Floats

    def __len__(self) -> int:
        return len(self.projections)

    def __getitem__(self, indices: Ints) -> Embeddings:
        return Embeddings(self.vectors[indices], self.projections[indices])

    def compute_squared_norms(self) -> Floats:
        vectors = self.vectors
        # csr_array.power would first sort the column indices.
        squares = csr_array((vectors.data**2, vectors.indices, vectors.indptr), vectors.shape)
        return squares.sum(axis=1) - (self.projections**2).sum(axis=1)

    def normalize_rows(self) -> Embeddings:
        vectors = self.vectors
        norms = np.sqrt(np.maximum(self.compute_squared_norms(), 1e-12))
        values = vectors.data / np.repeat(norms, np.diff(vectors.indptr))
        return Embeddings(
            csr_array((values, vectors.indices, vectors.indptr), vectors.shape),
            self.projections / norms[:, None],
        )

    def average_groups(self, labels: Ints, group_count: int) -> Embeddings:
        """Return the mean row of each label. A label without rows gets a zero row."""
        weights = (1 / np.bincount(labels)[labels]).astype(np.float32)
        indices = labels.astype(np.int32), np.arange(len(labels), dtype=np.int32)
        averaging = csr_array((weights, indices), (group_count, len(labels)))
        return Embeddings(averaging @ self.vectors, averaging @ self.projections)

    def compute_mean(self) -> Embeddings:
        """Return the mean of all rows, as a single row."""
        return self.average_groups(np.zeros(len(self), dtype=np.int64), 1)

    def compute_products(self, other: Embeddings) -> Floats:
        """Return the dot products, of shape (len(self), len(other))."""
        if len(other) == 1:
            products = self.vectors @ other.vectors.toarray().T
        else:
            products = (self.vectors @ other.vectors.T).toarray()
        return products - self.projections @ other.projections.T
