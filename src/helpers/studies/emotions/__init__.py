"""What feeling a model attaches to a name. Each `*_pages` module makes a chapter's captions and figures."""

from helpers.lab.study import Study
from helpers.studies.emotions.opening import summary

__all__ = ["Study", "summary"]
