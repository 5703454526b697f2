"""Oele's experiment: how much each rewrite lowers attribution accuracy, and text quality."""

lazy from quillprint.studies.obfuscation.study import ObfuscationStudy, study_obfuscation

__all__ = ["ObfuscationStudy", "study_obfuscation"]
