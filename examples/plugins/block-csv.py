#!/usr/bin/env python3
# description: Show it as a table
import csv
import io
import json
import sys


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |\n"


code: str = json.load(sys.stdin)["block"]["code"]
header, *rows = filter(None, csv.reader(io.StringIO(code)))
table: str = "".join(map(table_row, [header, ["---"] * len(header), *rows]))
json.dump({"text": table}, sys.stdout)
