"""Prints every figure of docs/performance.md but the image's. Run it on a quiet machine."""

import argparse
import compileall
import subprocess
import sys
import sysconfig
from pathlib import Path

import skillverdict

DESCRIPTIONS = ["month.py", "--only-descriptions"]
PARTS = {
    "month": [["month.py"]],
    "absences": [[*DESCRIPTIONS, "--absences", share] for share in ("0", "10", "15", "20")],
    "no-hook": [[*DESCRIPTIONS, "--agent", "command"]],
    "real": [[*DESCRIPTIONS, "--agent", name] for name in ("claude-code", "codex")],
    "rates": [["month_rates.py"]],
    "peer": [["side_by_side.py"]],
    "scale": [["scale.py"]],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=[p for p in PARTS if p != "real"]
    )
    chosen = parser.parse_args().only
    for folder in (Path(skillverdict.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2, workers=0)
    for script, *arguments in (each for part in chosen for each in PARTS[part]):
        print("\n##", script, *arguments, end="\n\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments], check=True)
