"""A multi-label or span question on the panel's screen, loaded only if a round has one."""

from typing import Any

from annolab.kinds.multilabel.measure import TickAgreement
from annolab.kinds.multilabel.view import tick_blocks, tick_steps, tick_table
from annolab.kinds.spans.measure import SpanAgreement
from annolab.kinds.spans.view import f1_table, span_blocks, span_steps
from annolab.render.blocks import Block, Table
from annolab.study.results import Report


def figures(report: Report[Any], one: TickAgreement | SpanAgreement) -> list[Block]:
    """Give the figures that follow the headline."""
    return tick_blocks(report, one) if isinstance(one, TickAgreement) else span_blocks(report, one)


def table(report: Report[Any], one: TickAgreement | SpanAgreement, places: int) -> Table:
    """Give the table for a paper."""
    if isinstance(one, TickAgreement):
        return tick_table(report, one, places)
    return f1_table(report, one, places)


def steps(one: TickAgreement | SpanAgreement, terms: dict[str, float]) -> list[Block]:
    """Show the arithmetic."""
    return tick_steps(one, terms) if isinstance(one, TickAgreement) else span_steps(one, terms)
