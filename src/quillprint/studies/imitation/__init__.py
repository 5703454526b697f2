"""Denil's experiment: whether attribution credits generated text to the author that it imitates."""

lazy from quillprint.studies.imitation.study import (
    PROTOCOLS,
    AccuracyCell,
    ImitationStudy,
    study_imitation,
)

__all__ = ["PROTOCOLS", "AccuracyCell", "ImitationStudy", "study_imitation"]
