"""The Markov model beside markovify: training, sentences a second, memory and loading.

    python benchmarks/markov.py DATA_DIRECTORY [WORDS ...]

DATA_DIRECTORY holds ``british``. Each measure runs in a process of its own, after a run on a small
text that imports and compiles everything. Quillprint's copy guard is on; markovify's check is off.
Times are processor seconds, over all threads.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SENTENCE_COUNT = 50_000
WARM_UP_LENGTH = 20_000  # characters


def get_peak_megabytes():
    """Return the peak resident memory of this process."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_call(function):
    start_time = time.process_time()
    return function(), time.process_time() - start_time


class Quillprint:
    def train(self, text):
        from quillprint.imitation.imitate import train_imitator

        model = train_imitator(text, model="markov")
        self.generate(model, 1)  # the tables are built on first use
        return model

    def generate(self, model, count):
        from quillprint.imitation.imitate import imitate

        return imitate(model, n=count, seed=0).texts

    def save(self, model, path):
        model.save(path)

    def load(self, path):
        from quillprint.imitation.imitate import train_imitator

        return train_imitator(path)


class Markovify:
    def train(self, text):
        import markovify

        return markovify.Text(text, state_size=2).compile(inplace=True)

    def generate(self, model, count):
        return [model.make_sentence(test_output=False) for _ in range(count)]

    def save(self, model, path):
        path.write_text(model.to_json(), encoding="utf-8")

    def load(self, path):
        import markovify

        return markovify.Text.from_json(path.read_text(encoding="utf-8"))


TOOLS = {"quillprint": Quillprint, "markovify": Markovify}


def measure_step(name, step, directory):
    tool, model_path = TOOLS[name](), directory / f"{name}.model"
    with (directory / "text.txt").open(encoding="utf-8") as file:
        tool.generate(tool.train(file.read(WARM_UP_LENGTH)), 10)
    if step == "load":
        return {
            "load and write one (s)": time_call(lambda: tool.generate(tool.load(model_path), 1))[1]
        }
    initial_peak = get_peak_megabytes()
    text = (directory / "text.txt").read_text(encoding="utf-8")
    model, training_seconds = time_call(lambda: tool.train(text))
    peak = get_peak_megabytes()
    sentences, generation_seconds = time_call(lambda: tool.generate(model, SENTENCE_COUNT))
    tool.save(model, model_path)
    return {
        "train (s)": training_seconds,
        "sentences a second": SENTENCE_COUNT / generation_seconds,
        "words a second": sum(len(sentence.split()) for sentence in sentences) / generation_seconds,
        "peak memory, model (MB)": peak - initial_peak,
        "peak memory, process (MB)": peak,
        "model file (MB)": model_path.stat().st_size / 2**20,
    }


def write_text(novels, word_count, path):
    with path.open("w", encoding="utf-8") as file:
        for novel in sorted(novels.glob("*.txt")):
            for line in novel.read_text(encoding="utf-8", errors="replace").splitlines(True):
                if word_count > 0:
                    file.write(line)
                    word_count -= len(line.split())


def compare_tools(novels, word_count):
    measurements = {name: {} for name in TOOLS}
    with tempfile.TemporaryDirectory() as directory:
        write_text(novels, word_count, Path(directory) / "text.txt")
        for name in TOOLS:
            for step in ("train", "load"):
                command = [sys.executable, __file__, "--measure", name, step, directory]
                measurements[name] |= json.loads(subprocess.check_output(command))
    print(f"\n{f'{word_count:,} words':<28}{'quillprint':>14}{'markovify':>14}{'better by':>11}")
    for row, quillprint_value in measurements["quillprint"].items():
        markovify_value = measurements["markovify"][row]
        ratio = (
            quillprint_value / markovify_value
            if "a second" in row
            else markovify_value / quillprint_value
        )
        print(f"{row:<28}{quillprint_value:>14,.2f}{markovify_value:>14,.2f}{ratio:>10.1f}x")


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(json.dumps(measure_step(sys.argv[2], sys.argv[3], Path(sys.argv[4]))))
    else:
        for size in [int(size) for size in sys.argv[2:]] or [1_000_000, 5_000_000]:
            compare_tools(Path(sys.argv[1]) / "british", size)
