import pytest

from rapier.errors import NotationError, RapierError
from rapier.rules import parse_model
from slots.relations import RelationMapper

TEXT = "The Jets beat the Rams, and the Bears shellacked the Lions."
HEAD = """rapier-rules 1
class Team keywords=Jets|Rams|Bears|Lions
class Verb keywords=beat
relation Wins(team: [class=Team], verb: [class=Verb]) bias=-1 """
NEXT = "<team: []+> <verb: []+>"
ANY_ORDER = "<verb: []+>"


def found(model, text=TEXT):
    relations = RelationMapper.from_model(parse_model(model)).extract([text])[0]
    return [" ".join(argument.text for argument in r.args.values()) for r in relations]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["", f"+3 {NEXT}"], ["Jets beat"]),
        ([""], []),
        (["", f"+0.5 {NEXT}"], []),
        (["threshold=0.3", f"+0.5 {NEXT}"], ["Jets beat"]),
        (["", f"off +3 {NEXT}"], []),
        (["", f"+3 {NEXT}", "-3 <team: [word=jets]>"], []),
        (["", f"always {NEXT}", "-9 <team: [word=jets]>"], ["Jets beat"]),
        (["", f"always {NEXT}", "never <team: [word=jets]>"], []),
        (["", f"+3 {NEXT}", f"never {NEXT} if after has [word=rams]"], []),
        (["", "always <team: []+> <verb: [word=shellacked]>"], ["Bears shellacked"]),
        (["distance=1..2", f"+3 {ANY_ORDER}"], ["Jets beat", "Rams beat"]),
        (["distance=2..2", f"+3 {ANY_ORDER}"], ["Rams beat"]),
        (["once=verb", f"+3 {ANY_ORDER}", f"+3 {NEXT}"], ["Jets beat"]),
        (["output=no", f"+3 {NEXT}"], []),
        (["", "60% <team: [field=arg1]> []* <verb: []> if arg2 has [word=rams]"], ["Jets beat"]),
        (["", "60% <team: [field=arg1]> []* <verb: []> if arg2 has [word=jets]"], []),
    ],
)
def test_each_edit_takes_effect(lines, expected):
    assert found(HEAD + "\n".join(lines)) == expected


def test_nth_counts_mentions_within_a_field():
    model = (
        'rapier-rules 1\nclass N patterns="\\\\d+"\nclass G keywords=victory\n'
        "relation Low(score: [class=N], game: [class=G])\n"
        "90% <score: [field=arg2 nth=2]> []* <game: [field=arg2]>"
    )
    assert found(model, "In 2004 and 2005 they cruised to a 31-15 victory.") == ["15 victory"]


def test_arguments_without_a_type_can_be_whole_fields():
    model = "rapier-rules 1\nrelation R(a, b)\nalways <a: [field=arg1]+> []* <b: [field=arg2]+>"
    assert found(model, "It rained. The firm paid the fine.") == ["The firm the fine"]


def test_pairs_that_share_a_mention_join_into_one_event():
    model = """rapier-rules 1
    relation Sale(seller, item, buyer) filled=%s
    always <seller: [kind=capital]+> [word=sold] <item: [kind=lower]>
    always <item: [kind=lower]> [word=to] <buyer: [kind=capital]+>"""
    text = "Ann Lee sold tea to Bo, and Cy sold rice."
    assert found(model % "2..3", text) == ["Ann Lee tea Bo", "Cy rice"]
    assert found(model % "3", text) == ["Ann Lee tea Bo"]


def test_a_later_relation_sees_what_an_earlier_one_found():
    later = "\nrelation Loses(team: [class=Team])\nalways [found=Wins.verb] [] <team: []>"
    assert found(f"{HEAD}\n+3 {NEXT}{later}") == ["Jets beat", "Rams"]


def test_bad_models():
    with pytest.raises(NotationError, match="no argument"):
        parse_model(HEAD + "once=teem")
    with pytest.raises(RapierError, match="class 'N': cannot use the pattern"):
        found('rapier-rules 1\nclass N patterns="("\nrelation R(a: [class=N], b: [class=N])')
    with pytest.raises(RapierError, match="fills templates"):
        found("rapier-rules 1\nslot a\nalways <[]>")


def test_keep_must_be_a_model():
    with pytest.raises(RapierError, match="Give a model"):
        RelationMapper().fit([TEXT], [[]], keep="old.rules")
