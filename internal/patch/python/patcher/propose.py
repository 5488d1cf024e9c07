"""Chooses the edits for a program, and groups them into the patches that are worth a run."""

from __future__ import annotations

import ast
import base64
import os
from collections.abc import Callable
from typing import Any

from .append_frames import append_frames
from .apply import applied
from .edit import Edit
from .facts import Facts
from .flush_less import flush_less
from .keep_open import keep_file, keep_member, keep_pandas_output, keep_xarray_output
from .options import dataset_options, file_options
from .other_call import convert_in_numpy, copy_as_stored, read_by_slices, read_one_field, trust_coordinates, write_whole
from .program import Refused
from .read_once import read_once
from .sites import Recorded, Site, is_editable
from .source import parent, source_of
from .write_later import write_in_blocks

# A setting needs the smaller patch, so it comes first if it saves this share of the time that the costliest edit of code is aimed at.
ENOUGH = 0.8


class Proposer:
    def __init__(self, facts: Facts) -> None:
        self.recorded = Recorded(facts)
        self.refusals: dict[str, str] = {}

    def attempt(self, sites: list[Site], make: Callable[[Site, Recorded], Edit | None]) -> list[Edit]:
        edits = []
        for site in sites:
            try:
                edit = make(site, self.recorded)
                if edit:
                    self.check_files(edit)
                    edits.append(edit)
            except Refused as why:
                self.refusals.setdefault(self.recorded.program.place(site.node), str(why))
        return edits

    def check_files(self, edit: Edit) -> None:
        facts = self.recorded.facts
        for node in [change.node for change in edit.changes] + [scope.statement for scope in edit.scopes]:
            if not is_editable(node, facts.directory):
                raise Refused("its file is not in the program's directory")
            if source_of(node).path not in facts.texts and os.path.getmtime(source_of(node).path) > facts.started:
                raise Refused("its file has changed since the program was recorded")

    def code_edits(self) -> list[Edit]:
        every, slow = list(self.recorded.sites.values()), self.recorded.slow_sites()
        edits: list[Edit] = []

        def untouched() -> list[Site]:
            done = [edit.node for edit in edits] + [change.node for edit in edits for change in edit.changes if change.last > change.first]
            return [site for site in slow if site.node not in done and parent(site.node) not in done]

        for make in (
            copy_as_stored,
            convert_in_numpy,
            read_by_slices,
            write_whole,
            trust_coordinates,
            append_frames,
            keep_xarray_output,
            keep_pandas_output,
        ):
            edits += self.attempt(untouched(), make)
        kept = self.attempt(every, keep_file) + self.attempt(every, keep_member)
        edits += self.attempt(untouched(), lambda site, recorded: read_once(site, recorded, kept))
        edits += self.attempt(untouched(), read_one_field)
        held = kept + self.attempt(slow, flush_less)
        left = untouched()
        writes = [site for site in every if site in left or site not in slow]
        edits += self.attempt(writes, lambda site, recorded: write_in_blocks(site, recorded, held))
        return edits + [edit for edit in held if not is_inside_replacement(edit, edits)]

    def setting_edits(self) -> list[Edit]:
        edits = [edit for site in self.recorded.sites.values() for edit in file_options(site, self.recorded)]
        edits += dataset_options(self.recorded)
        return [edit for edit in edits if self.attempt([Site(edit.node)], lambda site, recorded, own=edit: own)]  # type: ignore[misc]

    def groups(self) -> list[list[Edit]]:
        """The groups of edits, the best first. Each later group is a fallback."""
        code, settings = self.code_edits(), self.setting_edits()
        outdone = {key for edit in code for key in edit.outdoes}
        together = code + [edit for edit in settings if edit.applies[0] not in outdone and not is_inside_replacement(edit, code)]
        at_stake = max((edit.seconds for edit in code), default=0)
        is_whole = set(self.recorded.facts.settings) <= {key for edit in settings for key in edit.applies}
        if settings and is_whole and self.recorded.facts.settings_save_s >= ENOUGH * at_stake:
            return [settings, together]
        costliest = [edit for edit in code if edit.seconds >= ENOUGH * at_stake]
        return [together, settings, costliest, code, costliest[:1]]

    def proposals(self) -> list[dict[str, Any]]:
        program, seen, proposals = self.recorded.program, [], []
        for group in filter(None, self.groups()):
            try:
                files = applied(group, program)
            except (Refused, SyntaxError, UnicodeError) as why:
                self.refusals.setdefault(program.place(group[0].node), str(why))
                continue
            if files not in seen:
                seen.append(files)
                proposals.append(
                    {
                        "edits": [
                            {"where": program.place(edit.node), "what": edit.what, "price": edit.price}
                            for edit in sorted(group, key=lambda edit: -edit.seconds)
                        ],
                        "files": [
                            {"path": os.path.relpath(path, program.directory), "after": base64.b64encode(content).decode()}
                            for path, content in sorted(files.items())
                        ],
                    }
                )
        return proposals


def is_inside_replacement(edit: Edit, others: list[Edit]) -> bool:
    replacing = [
        change.node
        for other in others
        for change in other.changes
        if isinstance(change.node, (ast.Assign, ast.Call, ast.Subscript)) and change.last - change.first > 1 and change.helper
    ]
    return any(change.node in ast.walk(node) for change in edit.changes for node in replacing)


def propose(facts: Facts) -> dict[str, Any]:
    try:
        proposer = Proposer(facts)
    except (Refused, SyntaxError, UnicodeError, OSError, RecursionError) as why:
        return {"proposals": [], "refusals": [{"where": "", "why": f"its source cannot be analysed: {why}"}]}
    proposals = proposer.proposals()
    return {"proposals": proposals, "refusals": [{"where": where, "why": why} for where, why in proposer.refusals.items()]}
