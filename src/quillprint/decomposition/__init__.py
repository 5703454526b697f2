"""Assign the parts of one document to its authors, without samples or an author count.

A *unit* is a sentence, line or paragraph. A *row* is a unit of prose, as opposed to a heading or
the like: it is a row of every count matrix. A *cluster* is the rows assigned to one author.
"""
