"""`doctor`."""

from argparse import Namespace
from typing import Any

from helpers.cli.options import command
from helpers.errors import UserError
from helpers.lab.lab import Lab

ROW = "{:<4}  {:<27}{:<20}{:>8}{:>10}{:>12}"


def register(commands: Any) -> None:
    parser = command(commands, "doctor", doctor)
    parser.add_argument("--profile", default="laptop", metavar="NAME", help="a name in data/profiles, or a YAML file")
    parser.add_argument("--plan", action="store_true", help="print the plan of memory and disk, and fetch no weights")


def doctor(options: Namespace) -> None:
    """Try each instrument on a profile's models, and estimate a whole build."""
    lab = Lab(options.profile)
    lab.specs(None)
    from helpers.publish.doctor import Doctor

    examiner = Doctor(lab)
    print(examiner.plan(), flush=True)
    if options.plan:
        return
    print("\n" + ROW.format("", "model", "work", "took", "GPU peak", "in a build"))
    findings = []
    for found in examiner.examine():
        findings.append(found)
        peak = "" if found.peak is None else f"{found.peak / 1e9:.1f} GB"
        status, whole = ("FAIL", "") if found.fault else ("ok", _duration(found.whole))
        print(ROW.format(status, found.model, found.work, f"{found.seconds:.1f} s", peak, whole), flush=True)
        if found.fault:
            print(f"      {found.fault}", flush=True)
    failed = sum(bool(found.fault) for found in findings)
    print(
        f"\nA build from nothing: about {_duration(sum(found.whole for found in findings))}"
        f"{', without the work that failed' if failed else ''}. "
        f"That allows each lens all of its {lab.profile.lens.max_prompts} prompts, and it stops once it has converged."
    )
    if failed:
        raise UserError(f"{failed} of {len(findings)} trials failed.")


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
