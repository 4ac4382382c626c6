"""Draw the README's figure from the stored scores: python scripts/readme_figure.py"""

import re

from helpers.figures.svg import COLOURS
from helpers.lab.lab import Lab
from helpers.lab.twins import TwinStudy
from helpers.project import root
from helpers.stats.twins import bank_values
from helpers.stimuli.probes import read_probes
from helpers.studies.twins.figures import over_windows

(scored,) = TwinStudy.open("data/twins").scores(Lab(), read_probes("data/probes/bank.csv"))
values = bank_values(scored)
html = over_windows(values, "measure", "providence and duty − therapeutic, per byte", "").html
drawings = re.findall(r'<svg[^>]*viewBox="0 0 ([\d.]+) ([\d.]+)"[^>]*>(.*?)</svg>', html)
width, height = float(drawings[0][0]), float(drawings[0][1]) + 24

parts = [
    f'<text x="{(place + 0.6) * width:.0f}" y="18" text-anchor="middle" font-weight="bold">{title}</text>'
    f'<g transform="translate({place * width:.0f} 24)">{body}</g>'
    for place, (title, (_, _, body)) in enumerate(zip(values.measure.unique(), drawings, strict=True))
]
page = "".join(parts).replace("currentColor", "#111")
for index, colour in enumerate(COLOURS):
    page = page.replace(f"var(--c{index})", colour)
(root() / "book" / "_static" / "twins.svg").write_text(
    '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'font-family="Verdana, sans-serif" font-size="12" '
    f'viewBox="0 0 {len(parts) * width:.0f} {height:.0f}"><rect width="100%" height="100%" fill="#fff"/>{page}</svg>\n',
    encoding="utf-8",
)
