"""The ``restyle`` job: move a draft toward an author's style, and measure how far it came."""

from dataclasses import replace

from quillprint.restyling.options import RestyleOptions
from quillprint.restyling.result import RestyledText, Restyling
from quillprint.restyling.target_author import TargetAuthor
from quillprint.rewriting.runs import RewriteRun
from quillprint.runtime.errors import OptionError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice, OptionRef


@job_function(RestyleOptions)
def restyle(options: RestyleOptions) -> Restyling:
    """Rewrite a draft in an author's style, and keep its meaning.

    Each document of the draft is edited separately. Sentences that also occur in the author's texts
    are left as they are. In Python, ``like`` may be a ``TargetAuthor``, and ``replay`` an earlier
    result.
    """
    run = RewriteRun(
        "restyle", options.draft, options, [options.like, options.metadata], keep_metadata=True
    )
    target = options.like
    if not isinstance(target, TargetAuthor):
        target = TargetAuthor(
            target, options.author, metadata=options.metadata, drafts=run.drafts, seed=options.seed
        )
    elif options.author is not None or options.metadata is not None:
        raise OptionError(
            t"A TargetAuthor has its author already. Leave out {OptionRef('author')} and "
            t"{OptionRef('metadata')}."
        )
    notices = list(target.notices)
    if (protected := [target.protect_own_sentences(draft) for draft in run.drafts]) != run.drafts:
        message = "Sentences that also occur in the author's texts were left as they are."
        run.drafts, notices = protected, [*notices, Notice("own_sentences_kept", message)]
    found = run.find_edits(target.goal)
    results = [RestyledText(**vars(text)) for text in run.apply_edits(found, target.goal)]
    if options.check:
        before = target.ranker.rank_author([result.original for result in results])
        after = target.ranker.rank_author([result.text for result in results])
        results = [
            replace(result, before=old_ranks, after=new_ranks)
            for result, old_ranks, new_ranks in zip(results, before, after, strict=True)
        ]
    return Restyling(
        results=tuple(results),
        author=target.name,
        signature=run.build_signature(
            {"author": target.name} | found.settings, target.fingerprints
        ),
        notices=(*run.list_notices(found), *notices),
    )
