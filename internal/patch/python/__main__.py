"""Reads the facts from the file that it is given, and writes its proposals to the second."""

import json
import sys

from patcher.facts import facts_from
from patcher.propose import propose

with open(sys.argv[1], encoding="utf-8") as facts, open(sys.argv[2], "w", encoding="utf-8") as proposals:
    json.dump(propose(facts_from(json.load(facts))), proposals)
