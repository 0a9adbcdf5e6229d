"""Whatever the types, the gaps and the way that a file broke, every page opens and the counts add up."""

import random
from collections import Counter

import pytest
from django.urls import reverse

from lines.reports.review import review_of
from tests.lines.reports.support import exported, night, publish, report, text_of

VALUES = {
    "String": [
        "",
        " ",
        "a",
        "A",
        "é",
        "ß",
        "007",
        "7",
        "-1.5",
        "1e400",
        "9999-12-31",
        "0001-01-01",
        "31/02/2020",
        "<b>",
    ],
    "Number": ["", "0", "-0", "1", "2", "-3.5", "1e300", "1e-300", "123456789012345678"],
    "Date": ["", "2020-01-01", "2020-01-02", "1601-01-01", "9999-12-31", "2020-03-29T02:30:00Z"],
    "Boolean": ["", "true", "false"],
}


def two_nights(chance):
    columns = {f"c{n}": (chance.choice(list(VALUES)), chance.random() < 0.3) for n in range(5)}

    def value(name):
        kind, is_list = columns[name]
        return "|".join(chance.choices(VALUES[kind], k=chance.randrange(4) if is_list else 1))

    def record(number):
        return {"id": str(number), **{name: value(name) for name in columns}}

    before = [record(number) for number in range(1, 61)]
    after = [dict(one) for one in before[: chance.choice([20, 45, 60])]]
    for name in columns:
        constant = chance.choice([None, None, "", value(name)])
        for one in chance.sample(after, chance.choice([0, 6, len(after)])):
            one[name] = value(name) if constant is None else constant
    after += [record(number) for number in range(100, chance.choice([100, 110, 150]))]
    attributes = [
        {"name": name, "type": kind, **({"multivalued": True, "separator": "|"} if is_list else {})}
        for name, (kind, is_list) in columns.items()
    ]
    return [{"name": "id", "type": chance.choice(["String", "Number"])}, *attributes], before, after


@pytest.mark.parametrize("seed", range(12))
def test_every_page_opens_and_the_counts_add_up(reviewer, seed):
    attributes, before, after = two_nights(random.Random(seed))
    night(publish(source={"attributes": attributes}), before)
    if seed % 3 == 1:
        attributes[1] = {"name": "c0"}
    elif seed % 3 == 2:
        attributes[1]["name"] = "renamed"
        after = [{name.replace("c0", "renamed"): value for name, value in one.items()} for one in after]
    run = night(publish(source={"attributes": attributes}), after)
    assert not run.error

    pages = [report(run, page) for page in ("", "records/0")]
    pages += [f"{report(run, kind)}?sort=c{seed % 5}&q=1" for kind in ("new", "changed", "deleted")]
    for address in (run.get_absolute_url(), reverse("run_events", args=[run.pk]), *pages):
        text_of(reviewer.get(address))
    found, counted = run.change_sets.get(), Counter()
    for pattern in review_of(found).folding.patterns:
        counted[pattern.attribute or pattern.kind] += pattern.count
    assert counted == Counter(found.changed_attributes, new=found.new, deleted=found.deleted)
    assert len(exported(reviewer, report(run))) == found.new + found.changed + found.deleted
