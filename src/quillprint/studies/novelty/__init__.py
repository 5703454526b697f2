"""The tuple ratio, against how new and how fluent a Markov chain's text is."""

lazy from quillprint.studies.novelty.study import NoveltyStudy, Trial, study_novelty

__all__ = ["NoveltyStudy", "Trial", "study_novelty"]
