"""The input of every decomposition method: a document's units and their feature counts."""
