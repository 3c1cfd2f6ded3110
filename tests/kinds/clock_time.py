"""A whole kind in a few lines, as another package would have it: a time of day."""

import re
from typing import NamedTuple

from annolab.core.kinds import Kind
from annolab.kinds.measure import Measure


class Time(NamedTuple):
    minutes: int

    def __str__(self):
        return f"{self.minutes // 60:02}:{self.minutes % 60:02}"


class TimeKind(Kind[Time]):
    name = "clock"
    answer_class = Time
    described = "reviewers give a time of day"
    measure_class = f"{__name__}:TimeMeasure"

    def parse(self, text):
        if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text)):
            raise ValueError("Write it as 09:30.")
        return Time(60 * int(found[1]) + int(found[2]))


class TimeMeasure(Measure):
    def between(self, first, second):
        return ((first.minutes - second.minutes) / (24 * 60)) ** 2
