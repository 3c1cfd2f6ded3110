import random

from annolab.kinds.spans import Span
from annolab.tools.offsets import by_quotation


def test_a_span_counted_as_a_browser_does_covers_the_words_saved_with_it():
    chance = random.Random(0)
    for _ in range(300):
        before, after = ("".join(chance.choices(["a", "é", "🚀", "\r\n"], k=6)) for _ in range(2))
        words = "X" + chance.choice(["", "🚀", "é🚀Y"])
        shown = before.replace("\r\n", chance.choice(["\n", "\r\n"]))
        start, end = (len(part.encode("utf-16-le")) // 2 for part in (shown, shown + words))
        found = by_quotation(Span(start, end, "Thing"), before + words + after, words)
        assert found == Span(len(before), len(before + words), "Thing")
