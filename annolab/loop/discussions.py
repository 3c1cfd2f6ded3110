"""A store without its gold answers, for the steps that ask only what meetings decided."""

from collections.abc import Sequence

from annolab.model.study import Ruling
from annolab.model.text import fold
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy


class WithoutGold(StoredStudy):
    """Gold comes by the sheet, so there may be a thousand times more of it than of rulings."""

    def rulings(self, question: str) -> Sequence[Ruling]:
        asking = [rq for rq in self.catalogue.by_id.values() if fold(rq.question) == fold(question)]
        return read_rulings(self.connection, asking, gold=False)
