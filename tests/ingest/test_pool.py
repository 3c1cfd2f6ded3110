"""A pool as people save it has the candidates of the clean file."""

from pathlib import Path

import pytest

import annolab
from annolab.core.options.reading import ReadOptions
from annolab.ingest.pool import read_pool

IDS = ["c1", "c2", "c3"]
TEXTS = ["(no subject)", "The lamp came late.", "Total"]
TABLE = "id,text,words\nc1,(no subject),2\nc2,The lamp came late.,4\nc3,Total,1\n"


def candidates(text):
    Path("pool.csv").write_text(text)
    return read_pool("pool.csv", ReadOptions()).names.to_list()


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{TABLE}```\n",
        f"```\n{TABLE}\n```",
        f"{TABLE}Total,,7\n",
        TABLE.replace("\n", "\n(key),(as sent),(count)\n", 1),
    ],
)
def test_what_surrounds_a_table_is_no_candidate(text):
    assert candidates(text) == IDS


def test_every_line_of_a_bare_list_of_texts_is_a_candidate():
    assert candidates("\n".join(["text", *TEXTS])) == TEXTS


def test_tasks_can_be_written_to_a_name_that_begins_with_a_tilde():
    Path("pool.csv").write_text(TABLE)
    annolab.open().next("pool.csv", "~tasks.csv", fresh=3)
    assert Path("~tasks.csv").read_text().count("\n") == 4
