"""`empty-chair record`: keep the last build's slow results in `data/recorded/`."""

from helpers.errors import UserError
from helpers.project import own_book, results_folder
from helpers.publish.build import executed
from helpers.publish.chapters import book_chapters
from helpers.publish.execute import last_run
from helpers.results.sharing import copy_entry, rescreen, shareable
from helpers.results.store import open_entry


def record(slower_than: float) -> tuple[list[str], list[str]]:
    """The names of the results added, and of the recorded ones that the last build did not use.

    Text that is withheld is left out of them, and taken out of those recorded before.
    """
    runs = [run for chapter in book_chapters(own_book()) if (run := last_run(executed(chapter)))]
    if not runs:
        raise UserError("Nothing has been built yet. Run `empty-chair build` first.")
    used = {name for run in runs for _, name in run["results"]}
    recorded, added = own_book() / "data" / "recorded", []
    own = shareable(results_folder(), lambda file: file.parent.name in used or "samples-" in file.parent.name)
    for name in sorted(used):
        entry, old = own.get(name), open_entry(recorded / name, "recorded")
        if entry and (entry.provenance != old.provenance if old else entry.provenance.seconds >= slower_than):
            copy_entry(entry, recorded / name)
            added.append(name)
    rescreen(recorded)
    return added, sorted({folder.name for folder in recorded.glob("*-*")} - used)
