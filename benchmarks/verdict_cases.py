"""The verdicts on cases with known answers that take no part in the fit.

python benchmarks/verdict_cases.py DATA_DIRECTORY
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from verdict_corpora import read_addresses
from verdict_evaluation import print_rates

from quillprint import Document, attribute, read_corpus, train_attributor, verify
from quillprint.corpus.demo import KNOWN_YEARS, QUESTIONED_AUTHORS, load_address

_CHINA_REPORTERS = ("BenjaminKangLim", "JaneMacartney", "WilliamKazer", "MureDickie", "ScottHillis")


def build_cases(data_directory):
    """Yield (name, known documents, questioned documents)."""

    def read_documents(path):
        return read_corpus(data_directory / path).documents

    def load_document(year, president):
        return Document(f"{president}/{year}", load_address(year, president), president)

    papers, disputed = read_documents("federalist/known"), read_documents("federalist/disputed")
    for author in ("Hamilton", "Madison"):
        known = [paper for paper in papers if paper.author != author]
        yield f"{author} as outsider", known, [paper for paper in papers if paper.author == author]
    yield "disputed papers", papers, [replace(paper, author="Madison") for paper in disputed]
    demo = [load_document(year, name) for name, years in KNOWN_YEARS.items() for year in years]
    yield "demo", demo, [load_document(*pair) for pair in QUESTIONED_AUTHORS.items()]
    earlier = [
        Document(f"{year}", text, f"president {name}")
        for name, addresses in read_addresses().items()
        for year, text in addresses
        if 1900 < year <= 1981 and name != "Reagan"
    ]
    yield "earlier presidents", demo, earlier
    yield "disguised essays", read_documents("ebg/train"), read_documents("ebg/disguised")

    def read_reports(split, names, count):
        return [
            replace(document, id=f"{name}/{document.id}", author=name)
            for name in names
            for document in read_documents(f"c50/{split}/{name}")[:count]
        ]

    known = read_reports("train", (_CHINA_REPORTERS[0], "AaronPressman", "JoeOrtiz"), 15)
    yield "reporters on one subject", known, read_reports("test", _CHINA_REPORTERS, 10)


def count_outcomes(model, questioned, **options):
    outcomes = Counter(
        ("right" if row.author == document.author else "wrong") if row.author else row.verdict
        for row, document in zip(
            attribute(model, questioned, **options).results, questioned, strict=True
        )
    )
    return {name: outcomes[name] for name in ("right", "wrong", "uncertain", "none_of_these")}


def main(data_directory):
    for name, known, questioned in build_cases(data_directory):
        model = train_attributor(known)
        outcomes = {
            "default": count_outcomes(model, questioned),
            "closed set": count_outcomes(model, questioned, closed_set=True),
            "format 1": count_outcomes(replace(model, candidate_profiles=None), questioned),
        }
        print_rates(name, outcomes)
    papers = data_directory / "federalist/known"
    result = verify(papers / "Hamilton", papers / "Madison", others=data_directory / "background")
    print("\nHamilton against Madison", dict(Counter(row.verdict for row in result.results)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
