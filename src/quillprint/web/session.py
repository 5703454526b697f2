"""The state of a running app: uploaded corpora and job runs. All of it is in memory."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, Request

from quillprint.runtime.cache import clear_memory_caches
from quillprint.web.errors import RequestError
from quillprint.web.inputs.corpora import UploadedCorpus
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest
from quillprint.web.runs import JobRun

MAX_RUNS = 100


class Session:
    """The corpora and runs that all browser tabs share, by id."""

    def __init__(self) -> None:
        self.generation = 0  # the number of calls of ``clear``, by which a tab notices one
        self.runs: dict[str, JobRun] = {}
        self.corpora: dict[str, UploadedCorpus] = {}
        self._reusable_kinds: dict[str, str] = {}  # corpus id -> the kind of its input field

    def add_corpus(
        self, corpus: UploadedCorpus, field: InputField, replacing: UploadedCorpus | None = None
    ) -> None:
        """Store ``corpus``. The one that it is ``replacing`` stays stored, for other tabs."""
        self.corpora[corpus.id] = corpus
        if replacing:
            self._reusable_kinds.pop(replacing.id, None)
        if field.kind != "document":
            self._reusable_kinds[corpus.id] = field.kind

    def get_corpus(self, corpus_id: str | None, field: InputField) -> UploadedCorpus | None:
        if not corpus_id:
            return None
        corpus = self.corpora.get(corpus_id)
        if not corpus or (field.kind == "document") != bool(corpus.file):
            raise RequestError("These texts are no longer here. Add them again.", field.name, 404)
        return corpus

    def list_reusable_corpora(self, field: InputField) -> list[UploadedCorpus]:
        """Return the corpora from input fields of the same kind on any page, the newest first."""
        entries = reversed(list(self._reusable_kinds.items()))
        return [self.corpora[corpus_id] for corpus_id, kind in entries if kind == field.kind]

    def start_run(self, page: JobPage, form: Mapping[str, str]) -> JobRun:
        corpora = {}
        for field in page.inputs:
            if corpus := self.get_corpus(form.get(field.name), field):
                corpora[field.name] = corpus
            elif page.is_required(field):
                message = "Nothing is here yet. Choose a file, or paste a text."
                raise RequestError(message, field.name)
        run = JobRun(JobRequest(page, form, corpora))
        self.runs[run.id] = run
        for old_run in list(self.runs.values())[:-MAX_RUNS]:
            old_run.cancel()
            self.runs.pop(old_run.id, None)
        run.thread.start()
        return run

    def get_run(self, run_id: str) -> JobRun:
        if not (run := self.runs.get(run_id)):
            raise RequestError(
                "This result is no longer here. Quillprint was told to forget everything, or "
                f"keeps only the latest {MAX_RUNS}. Run the job again.",
                status=404,
            )
        return run

    def get_output(self, run_id: str) -> JobOutput:
        if not (output := self.get_run(run_id).output):
            message = "This job has no result yet. Wait for it, or run it again."
            raise RequestError(message, status=404)
        return output

    def clear(self) -> None:
        """Cancel every run, and drop every text and result."""
        for run in list(self.runs.values()):
            run.forget()
        self.runs, self._reusable_kinds, self.corpora = {}, {}, {}
        self.generation += 1
        clear_memory_caches()


async def _get_session(request: Request) -> Session:
    return request.app.state.session


CurrentSession = Annotated[Session, Depends(_get_session)]
