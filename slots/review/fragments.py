"""The parts of the page that are built on the server, from the report's components."""

from collections.abc import Sequence

from rapier.labels import spell
from rapier.markup import Html, join, tag
from slots.formats import Record
from slots.formats.records import counted
from slots.report.components import finding_list, table
from slots.review.pool import Pool
from slots.scoring.findings import Finding, count

CHANGES_SHOWN = 12
ROWS_SHOWN = 1000


def changes(records: Sequence[Record], before: Sequence[Finding], after: Sequence[Finding]) -> Html:
    """Show what an edit would gain and lose."""
    old, new = ({f.key: f for f in found if f.verdict != "missed"} for found in (before, after))
    groups = {
        "Newly found": [finding for key, finding in new.items() if key not in old],
        "No longer found": [finding for key, finding in old.items() if key not in new],
    }
    labelled = sum(record.labelled for record in records)
    was, now = count(before).f1, count(after).f1
    trend = "for" if now > was else "against" if now < was else ""
    score = [f"F1 on the {labelled:,} labelled: {was:.0%} → ", tag(f"b.{trend}", f"{now:.0%}")]
    gained, lost = map(len, groups.values())
    effect = f"{gained:,} more, {lost:,} fewer" if gained or lost else "Nothing changes"
    return join(
        tag(
            "p.effect",
            tag("b", effect),
            f" in {counted(len(records), 'document')}. ",
            score if labelled else None,
        ),
        (
            (tag("h3", title), finding_list(found, CHANGES_SHOWN))
            for title, found in groups.items()
            if found
        ),
    )


def sheet(pool: Pool) -> Html:
    """Tabulate the documents that are labelled or skipped, the latest first."""
    labelled, slots = pool.labelled(), pool.slots
    keys = list(dict.fromkeys([*reversed(pool.answers()), *labelled]))
    rows = []
    for key in keys[:ROWS_SHOWN]:
        cells = [tag("td.hint", "skipped", colspan=len(slots))]
        if each := labelled.get(key):
            values = each.record.fields or {}
            cells = [
                tag("td", " · ".join(map(spell, values.get(slot, ()))) or tag("span.hint", "–"))
                if slot in each.slots
                else tag("td.hint", "not asked")
                for slot in slots
            ]
        rows.append(tag("tr", tag("th", pool[key].id), cells, data_key=key, tabindex=0))
    if not rows:
        return tag("p.empty", "Nothing is labelled yet.")
    more = tag("p.more", f"and {len(keys) - len(rows):,} more") if keys[ROWS_SHOWN:] else None
    return join(table("sheet", ["Document", *slots], tag("tbody", rows)), more)
