"""`quillprint attribute` beside its peers: whole processes, from raw files.

    python benchmarks/attribution_speed.py DATA_DIRECTORY [CORPUS ...] [--peers BIN_DIRECTORY]

BIN_DIRECTORY is that of another environment, if the extra ``bench`` was installed separately.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

import splits
from processes import measure_fastest

QUILLPRINT = Path(sys.executable).with_name("quillprint")


def write_flat_corpus(known, questioned, directory):
    """Write the texts in the layout that bitig reads: one flat directory, and a table."""
    (directory / "texts").mkdir()
    rows = ["filename\tauthor\trole"]
    for role, texts in (("train", known), ("test", questioned)):
        for index, text in enumerate(texts):
            name = f"{role}{index:06}.txt"
            (directory / "texts" / name).write_text(text.text, encoding="utf-8")
            rows.append(f"{name}\t{text.author}\t{role}")
    (directory / "table.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    return directory / "texts", directory / "table.tsv"


def list_raw_sources(name, data_directory, known, questioned, directory):
    if name == "british":
        (directory / "known").mkdir()
        for text in known:
            (directory / "known" / text.id).symlink_to((data_directory / name / text.id).resolve())
        return [directory / "known", *(data_directory / name / text.id for text in questioned)]
    suffix = ".csv" * (name == "spooky")
    return [data_directory / name / f"train{suffix}", data_directory / name / f"test{suffix}"]


def compare_programs(name, data_directory, peers, directory):
    known, questioned = getattr(splits, name)(data_directory)
    text_directory, table = write_flat_corpus(known, questioned, directory)
    quillprint_command = [
        QUILLPRINT,
        "attribute",
        *list_raw_sources(name, data_directory, known, questioned, directory),
        "--json",
    ]
    bitig = [peers / "bitig", "delta", text_directory, "-m", table, "--test-filter", "role=test"]
    script = [peers / "python", Path(__file__).with_name("peers.py")]

    def parse_json_authors(output):
        return [prediction["ranking"][0]["author"] for prediction in json.loads(output)["results"]]

    def parse_table_authors(output):
        return re.findall(r"│ (\S+) +│ (?:yes|no) ", output)

    programs = [
        ("quillprint", quillprint_command, parse_json_authors, 2),
        (
            "quillprint burrows-delta",
            [*quillprint_command, "--method", "burrows-delta"],
            parse_json_authors,
            2,
        ),
        ("bitig delta (cosine)", [*bitig, "--method", "cosine"], parse_table_authors, 1),
        (
            "faststylometry",
            [*script, "faststylometry", text_directory, table],
            str.split,
            name == "british",
        ),
        ("scikit-learn", [*script, "scikit-learn", text_directory, table], str.split, 1),
    ]
    for label, command, parse_authors, repeat_count in programs:
        if repeat_count:
            run = measure_fastest(repeat_count, *command)
            pairs = zip(parse_authors(run.output), questioned, strict=True)
            accuracy = sum(predicted == text.author for predicted, text in pairs) / len(questioned)
            print(f"{name:8} {label:25} {run}  accuracy {accuracy:.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=["spooky", "c50", "british"])
    parser.add_argument("--peers", type=Path, default=QUILLPRINT.parent)
    arguments = parser.parse_args()
    print(f"quillprint --help {measure_fastest(5, QUILLPRINT, '--help')}")
    print(f"bitig --help      {measure_fastest(1, arguments.peers / 'bitig', '--help')}")
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as directory:
            compare_programs(corpus, arguments.data, arguments.peers, Path(directory))
