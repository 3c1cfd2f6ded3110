"""A multi-label or span question on the panel's screen, loaded only if a round has one."""

from typing import Any

from annolab.analysis.report import Report
from annolab.analysis.spans import SpanAgreement
from annolab.analysis.ticks import TickAgreement
from annolab.views.blocks import Block, Table
from annolab.views.spans import f1_table, span_blocks, span_steps
from annolab.views.ticks import tick_blocks, tick_steps, tick_table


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
