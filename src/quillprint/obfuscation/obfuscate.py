"""The ``obfuscate`` job: choose edits, apply them, and report what still identifies the writer."""

from collections.abc import Sequence

from quillprint.obfuscation.details import add_file_details
from quillprint.obfuscation.options import DEFAULT_METHOD, ObfuscateOptions
from quillprint.obfuscation.result import Obfuscation, Rewrite
from quillprint.obfuscation.writer import Writer
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.engine import FoundEdits
from quillprint.rewriting.runs import RewriteRun
from quillprint.runtime.errors import OptionError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice, OptionRef
lazy from quillprint.obfuscation.thesis.revisions import Reviser


@job_function(ObfuscateOptions)
def obfuscate(options: ObfuscateOptions) -> Obfuscation:
    """Make a draft less like your other writing, and see what still gives you away.

    Each document of the draft is edited separately. In Python, ``mine`` may be a ``Writer``, and
    ``replay`` an earlier result.
    """
    run = RewriteRun("obfuscate", options.draft, options, [options.mine, options.others])
    writer = _build_writer(options, run.drafts)
    if options.check_only:
        found = FoundEdits([()] * len(run.drafts), {"check_only": True})
    elif options.method == DEFAULT_METHOD or options.replay is not None:
        found = run.find_edits(writer.goal)
    else:
        found = _apply_baseline(options.method, run.drafts)
    results = tuple(Rewrite(**vars(text)) for text in run.apply_edits(found, writer.goal))
    if options.check:
        file_names = set(run.collection.find_file_names(options.output))
        results = add_file_details(writer.add_reports(results), run.collection, file_names)
    settings = {"method": options.method} | found.settings
    return Obfuscation(
        results=results,
        signature=run.build_signature(settings, writer.fingerprints),
        notices=(*run.list_notices(found), *writer.notices),
    )


def _apply_baseline(method: str, drafts: Sequence[Draft]) -> FoundEdits:
    edits = Reviser([draft.text for draft in drafts]).find_edits(method)
    message = (
        f"{method} is a baseline for comparison. It does not protect names, numbers or "
        "quotations, and may change the meaning of the text."
    )
    return FoundEdits(edits, {}, notices=[Notice("baseline_method", message)])


def _build_writer(options: ObfuscateOptions, drafts: Sequence[Draft]) -> Writer:
    if not isinstance(options.mine, Writer):
        return Writer(options.mine, options.others, drafts=drafts, seed=options.seed)
    if options.others is not None:
        raise OptionError(t"A Writer has its others already. Leave out {OptionRef('others')}.")
    return options.mine
