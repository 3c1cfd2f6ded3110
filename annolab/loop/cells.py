"""Answers as the cells of an export."""

import json

from annolab.loop.subject import respelt
from annolab.model.answers import Answer, QuestionType, categories_of
from annolab.model.codebook import Question
from annolab.model.columns import Column

Columns = dict[str, Column[str]]


def answer_cell(answer: Answer, kind: QuestionType) -> str:
    """Spell ticks as a JSON list, and spans as a list of [start, end, category]."""
    if isinstance(answer, str) and kind != "multi":
        return answer
    listed = answer if isinstance(answer, tuple) else categories_of(answer)
    return json.dumps(listed, ensure_ascii=False)


def answer_cells(answers: Column[Answer], scheme: Question) -> Column[str]:
    """Spell a column of answers, with their categories as `scheme` has them."""
    respelling = dict(zip(answers.values, respelt(answers.values, scheme), strict=True))
    return answers.map(lambda answer: answer_cell(respelling[answer], scheme.type))
