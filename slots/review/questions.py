"""The requests of the views in which relations are reviewed."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from rapier.markup import Html, tag
from rapier.results import Relation
from rapier.rules import format_rule
from slots.formats import Record
from slots.report.components import in_context, notation, reason_list, worth
from slots.review.app import Json
from slots.review.relations import RelationWorkspace
from slots.scoring.findings import relation_finding


class Reply(BaseModel):
    key: str
    verdict: Literal["correct", "error", "ignore"]
    version: int


def _arguments(relation: Relation) -> Html:
    rows = ((tag("dt", role), tag("dd", each.text)) for role, each in relation.args.items())
    return tag("dl.arguments", rows)


def question_routes(workspace: RelationWorkspace) -> APIRouter:
    router = APIRouter(tags=["questions", "documents"])

    @router.get("/question", response_model=None)
    def ask(relation: str | None = None) -> Json | None:
        question, version = workspace.question(relation)
        if question is None:
            return None
        record, rule = Record(str(question.id), question.text), question.choice.rule
        finding = relation_finding(record, question.relation, "unlabelled")
        return {
            "key": question.key,
            "version": version,
            "id": record.id,
            "type": question.relation.type,
            "arguments": _arguments(question.relation),
            "sentence": in_context(finding, *question.sentence),
            "name": question.choice.name,
            "rule": tag("ul.reasons", tag("li", worth(rule), notation(format_rule(rule, False)))),
        }

    @router.post("/question")
    def reply(body: Reply) -> Json:
        return {"change": workspace.answer(body.key, body.verdict, body.version)}

    @router.get("/relations/{number}", response_model=None)
    def relations(number: int) -> Json:
        record = workspace.record(number)
        found = [
            {
                "type": each.relation.type,
                "args": [
                    {"slot": r, "start": a.start, "end": a.end}
                    for r, a in each.relation.args.items()
                ],
                "confidence": each.relation.confidence,
                "reasons": reason_list(each.reasons),
            }
            for each in workspace.current().estimator.explain(record.text)
            if each.accepted
        ]
        return {"id": record.id, "text": record.text, "relations": found}

    return router
