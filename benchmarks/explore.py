"""`quillprint explore` and `study grid`: whole processes, from raw files.

python benchmarks/explore.py DATA_FOLDER [novels] [grid] [large]
"""

import json
import sys
import tempfile
from pathlib import Path

from processes import measure_fastest, measure_process
from scaling import write_corpus_directory, write_corpus_table

QUILLPRINT = Path(sys.executable).with_name("quillprint")


def measure_novels(data_directory, output_directory):
    command = [QUILLPRINT, "explore", data_directory / "british", "--mfw", "100-1000", "--json"]
    baseline = measure_fastest(2, *command)
    result = json.loads(baseline.output)
    tested = [group["together"] for group in result["groups"] if group["together"] is not None]
    print(f"{sum(tested)} of {len(tested)} authors' works make a branch of the consensus tree")
    print(f"explore          {baseline}")
    timing = measure_process(*command, "--report", output_directory / "report.html")
    print(f"explore --report {timing}")
    print(
        f"explore -o       {measure_process(*command, '-o', output_directory / 'figures')}",
        flush=True,
    )


def measure_grid(data_directory, _):
    source = data_directory / "federalist"
    timing = measure_process(
        QUILLPRINT, "study", "grid", source / "known", source / "disputed", "--json"
    )
    result = json.loads(timing.output)
    votes = [text["votes"] for text in result["results"]]
    fraction = sum(text_votes.get("Madison", 0) for text_votes in votes) / sum(
        sum(text_votes.values()) for text_votes in votes
    )
    win_count = sum(next(iter(text_votes)) == "Madison" for text_votes in votes)
    print(f"study grid       {timing}")
    print(
        f"{len(result['cells'])} combinations: Madison leads on {win_count} of {len(votes)} "
        f"disputed papers, with {fraction:.1%} of the votes"
    )


def measure_large(_, output_directory):
    joined = ["--join", "author", "--sample-size", "2000"]
    shapes = {
        "10M words": [write_corpus_directory(output_directory / "long", 20, 5, 100_000)],
        "100,000 short texts, joined": [
            write_corpus_table(output_directory / "short.csv", 10, 100_000, 25),
            *joined,
        ],
        "500 texts, 100 authors": [
            write_corpus_table(output_directory / "some.csv", 100, 500, 400)
        ],
        "5,000 texts, 1,000 authors": [
            write_corpus_table(output_directory / "many.csv", 1000, 5000, 400)
        ],
    }
    for shape, arguments in shapes.items():
        for name, extra_arguments in {
            "": [],
            "--report": ["--report", output_directory / "report.html"],
        }.items():
            timing = measure_process(QUILLPRINT, "explore", *arguments, *extra_arguments)
            print(f"{shape:28} {name:8} {timing}", flush=True)


if __name__ == "__main__":
    benchmarks = {"novels": measure_novels, "grid": measure_grid, "large": measure_large}
    for name in sys.argv[2:] or benchmarks:
        with tempfile.TemporaryDirectory() as temporary_directory:
            benchmarks[name](Path(sys.argv[1]), Path(temporary_directory))
