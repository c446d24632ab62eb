"""What the cache of outcomes saves: whole commands, run first and then again."""

import argparse
import os
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.audit import measure

CLAIMS = Path(__file__).with_name("cases") / "twenty.py"
EDIT = "    return fn.l1(r - c) ** 2 <= 2 * fn.kl(r, c)\n"
EDITED = "    distance = fn.l1(r - c)\n    return distance**2 <= 3 * fn.kl(r, c)\n"
"""It changes the first claim, and moves all the others down a line."""
AUDITS = ("lalot", "ot4ml")


def verify(target: str, out: str, *options: str) -> float:
    return measure("-m", "otcheck", "verify", target, "--out", out, *options)[0]


def row(name: str, target: str, first: float) -> None:
    """The rerun is the best of three. Each starts from the cache that the first run left."""
    filled, times = set(Path(".otcheck_cache").iterdir()), []
    for _ in range(3):
        times.append(verify(target, "again"))
        for entry in set(Path(".otcheck_cache").iterdir()) - filled:
            entry.unlink()
    print(f"| {name} | {first:.1f} s | {min(times):.1f} s | {min(times) / first:.2f} |", flush=True)


def require_same_reports(one: str, other: str) -> None:
    for page in ("report.json", "report.md", "report.html"):
        if Path(one, page).read_bytes() != Path(other, page).read_bytes():
            raise SystemExit(f"{page} differs with and without the cache")


def one_edit() -> None:
    file, source = Path("claims.py"), CLAIMS.read_text(encoding="utf-8")
    file.write_text(source, encoding="utf-8")
    first = verify(file.name, "first")
    if source.count(EDIT) != 1:
        raise SystemExit(f"{CLAIMS.name} lacks the line to edit")
    file.write_text(source.replace(EDIT, EDITED), encoding="utf-8")
    row("20 claims, one edited", file.name, first)
    verify(file.name, "fresh", "--no-cache")
    require_same_reports("again", "fresh")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-audits", action="store_true")
    audits = () if parser.parse_args().no_audits else AUDITS
    for variable in ("OTCHECK_NO_CACHE", "OTCHECK_CACHE_DIR"):
        os.environ.pop(variable, None)
    measure("-c", "from otcheck.solvers import compilation; compilation.warm_up()")
    measure("-c", "from otcheck.search import compiled; compiled.warm_up()")
    print(f"\n`otcheck verify` twice, on {os.cpu_count()} cores, with start-up and the report.\n")
    print("| Claims | First run | Rerun | Ratio |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        one_edit()
        for suite in audits:
            row(f"`{suite}`, unchanged", suite, verify(suite, "first"))
            require_same_reports("again", "first")


if __name__ == "__main__":
    main()
