"""`python -m tests.benchmarks [SECTION...]` prints Markdown tables. Run it on an idle machine."""

import os
import sys
from importlib import import_module
from pathlib import Path

HELPERS = ("__main__", "common", "comparators", "peers")
SECTIONS = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem not in HELPERS)

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    for section in sys.argv[1:] or SECTIONS:
        if section not in SECTIONS:
            sys.exit(f"There is no section {section!r}. The sections are: {', '.join(SECTIONS)}.")
        module = import_module(f"tests.benchmarks.{section}")
        print(f"\n## {module.__doc__}\n")
        module.main()
