"""When the postures changed: twins trained on the novels of different years.

`change`, `controls` and `novels` give tables, and `show` and `show_controls` put them on a page.
"""

from helpers.lab.twins import TwinStudy
from helpers.studies.twins import change, controls, novels, show, show_controls

__all__ = ["TwinStudy", "change", "controls", "novels", "show", "show_controls"]
