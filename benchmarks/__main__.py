"""Print the benchmarks as a Markdown table: python -m benchmarks [NAME]..."""

import sys
from importlib import import_module

NAMES = ["linear", "tables", "reading", "reruns", "thresholds", "reduced_rank"]
NAMES += ["regression", "selection", "factors", "groups", "classes", "sampling"]
NAMES += ["evidence", "nested", "networks"]
VERDICTS = {True: "yes", False: "**no**", None: "peer missing"}

chosen = sys.argv[1:] or NAMES
if unknown := set(chosen) - set(NAMES):
    sys.exit(f"no benchmark {', '.join(unknown)}; there are: {', '.join(NAMES)}")

print("| work | beside | measured | target | met |\n" + "| --- " * 5 + "|")
for name in chosen:
    for row in import_module(f"benchmarks.{name}").rows():
        cells = [row.work, row.beside, row.measured, row.target, VERDICTS[row.met]]
        print(f"| {' | '.join(cells)} |", flush=True)
