"""A store without its gold answers, for the steps that ask only what meetings decided."""

from collections.abc import Sequence

from annolab.model.study import Ruling
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy


class WithoutGold(StoredStudy):
    """Gold comes by the sheet, so there may be a thousand times more of it than of rulings."""

    def rulings(self, question: str) -> Sequence[Ruling]:
        return read_rulings(self.connection, self.catalogue.of_question(question), gold=False)
