"""A real scheduler and two worker processes, started as the docs say."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client

from quillprint import QuillprintError, attribute, obfuscate, train_attributor, using_cluster
from quillprint.corpus.demo import load_address
from quillprint.runtime.errors import OptionError
from quillprint.runtime.parallel import parallel_map
from quillprint.text.annotation import annotate
from quillprint.text.syntax.pipelines import get_pipeline_name

DASK = Path(sys.executable).with_name("dask")


class LocalCluster:
    def __init__(self, directory):
        self.directory, self.processes = directory, []
        self._start_process(
            "scheduler", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        )
        self.client = Client(scheduler_file=directory / "scheduler.json", set_as_default=False)
        self.address = self.client.scheduler.address

    def _start_process(self, *arguments):
        common_arguments = [
            "--host",
            "127.0.0.1",
            "--scheduler-file",
            self.directory / "scheduler.json",
        ]
        command = [DASK, *arguments, *common_arguments]
        self.processes.append(
            subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=self.directory)
        )

    def kill_worker(self):
        worker = next(process for process in self.processes[:0:-1] if process.poll() is None)
        worker.kill()
        worker.wait()

    def start_workers(self):
        """Start workers until there are two."""
        while sum(process.poll() is None for process in self.processes) < 3:
            self._start_process("worker", "--nthreads", "1", "--no-nanny", "--no-dashboard")
        self.client.wait_for_workers(2)

    def count_tasks(self):
        return sum(self.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    local_cluster = LocalCluster(tmp_path_factory.mktemp("cluster"))
    yield local_cluster
    local_cluster.client.close()
    for process in local_cluster.processes:
        process.kill()
        process.wait()


@pytest.fixture
def cluster(running_cluster):
    running_cluster.start_workers()
    return running_cluster


@pytest.mark.parametrize(
    "command",
    [
        "attribute known questioned --method cosine-delta --features character-tetragrams",
        "attribute known questioned",
        "study cross-validate known --folds 2",
        "study grid known questioned --method cosine-delta,svm --mfw 100 --folds 2",
        "study novelty known --sizes 1000 --orders 2 -n 100",
        "study imitation known --model markov --features words -n 20 --runs 1",
        "study decomposition known --method words --no-purity --run 200 --run 90 --merges 1",
        "study obfuscation known --max-rows 200 --lsa 5 --no-neural --model no_punctuation",
    ],
)
def test_results_equal_the_local_ones_exactly(cluster, cli, demo_corpus, monkeypatch, command):
    monkeypatch.chdir(demo_corpus)
    initial_count = cluster.count_tasks()
    status, output, error_output = cli(*command.split(), "--json", "--scheduler", cluster.address)
    assert status == 0, error_output
    assert cluster.count_tasks() > initial_count
    assert json.loads(output) == json.loads(cli(*command.split(), "--json")[1])


def test_a_batch_survives_a_worker_being_stopped_midway(cluster, demo_corpus, monkeypatch):
    monkeypatch.setattr("quillprint.text.tokens.split_text_batches.__defaults__", (4000,))
    model = train_attributor(demo_corpus / "known")
    texts = load_address(2013, "Obama").split("\n\n")

    def kill_worker(initial_count):
        while cluster.count_tasks() < initial_count + 2:
            time.sleep(0.01)
        cluster.kill_worker()

    with ThreadPoolExecutor() as executor, using_cluster(cluster.address):
        future = executor.submit(kill_worker, cluster.count_tasks())
        result = attribute(model, texts)
        future.result()
    assert result == attribute(model, texts)


def test_parses_are_the_same(cluster):
    texts = [load_address(1995, "Clinton"), load_address(2000, "Clinton")]
    initial_count = cluster.count_tasks()
    with using_cluster(cluster.address):
        remote = annotate(texts, cache=False)
    local = annotate(texts, cache=False)
    assert cluster.count_tasks() > initial_count
    assert (remote.tags.tolist(), remote.heads.tolist()) == (
        local.tags.tolist(),
        local.heads.tolist(),
    )


def test_a_batch_of_drafts_gets_the_same_edits(cluster, demo_corpus, monkeypatch):
    monkeypatch.setattr("quillprint.rewriting.pipeline._BATCH_CHARACTERS", 1000)
    drafts, mine = load_address(2013, "Obama").split("\n\n")[10:20], demo_corpus / "known/Obama"
    initial_count = cluster.count_tasks()
    with using_cluster(cluster.address):
        remote = obfuscate(drafts, mine=mine, neural=False, check=False)
    assert cluster.count_tasks() > initial_count
    assert any(result.edits for result in remote.results)
    assert remote == obfuscate(drafts, mine=mine, neural=False, check=False, jobs=1)


def test_a_language_model_gives_the_same_edits_on_workers(
    cluster, filter_models, demo_corpus, monkeypatch
):
    monkeypatch.setattr("quillprint.rewriting.pipeline._MODEL_BATCH_CHARACTERS", 10)
    drafts = ["And that's why we need to act now.", "Now, our children deserve a better future."]
    options = {"mine": demo_corpus / "known/Obama", "check": False}
    initial_count = cluster.count_tasks()
    with using_cluster(cluster.address):
        remote = obfuscate(drafts, **options)
    assert cluster.count_tasks() >= initial_count + 2
    assert "paraphrases_accepted" in [notice.code for notice in remote.notices]
    assert remote == obfuscate(drafts, **options, jobs=1)


def test_only_portable_tasks_run_on_the_cluster(cluster):
    with using_cluster(cluster.address):
        local = set(parallel_map(lambda _: os.getpid(), range(4)))
        remote = set(parallel_map(lambda _: os.getpid(), range(4), portable=True))
    assert local == {os.getpid()}
    assert remote <= {process.pid for process in cluster.processes}


def test_quillprint_errors_propagate_unchanged(cluster):
    with using_cluster(cluster.address), pytest.raises(OptionError, match="language 'tlh'"):
        list(parallel_map(get_pipeline_name, ["en", "tlh"], portable=True))


def test_single_worker_runs_tasks_and_its_failure_ends_the_job(cluster, monkeypatch):
    cluster.kill_worker()
    while len(cluster.client.nthreads()) > 1:
        time.sleep(0.01)
    with using_cluster(cluster.address):
        assert os.getpid() not in set(parallel_map(lambda _: os.getpid(), range(2), portable=True))
        for name in ("_TIMEOUT_SECONDS", "_WORKER_RESTART_TIMEOUT_SECONDS"):
            monkeypatch.setattr(f"quillprint.runtime.cluster.{name}", 0.1)
        with pytest.raises(QuillprintError, match="could not finish the work"):
            list(parallel_map(os._exit, [1, 1], portable=True))


def test_invalid_address_is_reported():
    with (
        pytest.raises(QuillprintError, match="dask scheduler"),
        using_cluster("nonsense://127.0.0.1"),
    ):
        pass
