#!/usr/bin/env python3
# description: Sort the selected lines
# arguments: [reverse]
import json
import sys

request: dict = json.load(sys.stdin)
if "selection" not in request:
    sys.exit("Select the lines to sort.")

text: str = request["selection"]["text"]
body: str = text.rstrip("\n")
lines: list[str] = sorted(body.split("\n"), key=str.casefold, reverse=request["arguments"] == "reverse")
json.dump({"replace": "\n".join(lines) + text[len(body) :]}, sys.stdout)
