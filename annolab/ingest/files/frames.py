"""pandas frames, and the Parquet and Stata files that pandas reads."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from annolab.core.columns import Column
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import kind_of
from annolab.ingest.cells import cell_text, text_column, without_blanks
from annolab.ingest.files.coding import Coder
from annolab.ingest.files.sheet import Sheet, trimmed
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable

PREFILLED = "prefilled_by"  # the column that names the model whose prediction a label began from
# Where `annolab.read` leaves what a frame's cells cannot say, such as that `NA` is a category.
ATTRIBUTE = "annolab"
_ROWS_A_BATCH = 10_000


def read_frame(source: Source, format_name: str) -> Sheet:
    """Read a `parquet` or a `stata` file. Stata's values are read as their labels."""
    import pandas as pd

    read = _read_parquet if format_name == "parquet" else pd.read_stata
    data = io.BytesIO(source.read_bytes())
    try:
        frame = read(data)
    except MemoryError:
        raise
    except Exception as error:  # damage shows as nearly any kind of error
        cause = f"It cannot be read as {format_name.title()}: {' '.join(str(error).split())[:200]}"
        raise InputError(cause, "Export it again, or as CSV.", file=source.name) from None
    place = Place(source.name, source.stem, lambda position: None)
    return replace(sheet_of_frame(frame), place=place)


def _read_parquet(data: io.BytesIO) -> Any:
    """Read texts a batch at a time, as categories, so that one which rows repeat is held once."""
    import pandas as pd
    from pyarrow import parquet
    from pyarrow.types import is_large_string, is_string

    file = parquet.ParquetFile(data)
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    fields = [field for field in file.schema_arrow if field.name not in index]
    texts = [field.name for field in fields if is_string(field.type) or is_large_string(field.type)]
    frame = pd.read_parquet(data, columns=[f.name for f in fields if f.name not in texts])
    frame.columns = list(map(str, frame.columns))
    for place, field in enumerate(fields):
        if field.name in texts:
            coder = Coder()
            for batch in file.iter_batches(_ROWS_A_BATCH, columns=[field.name]):
                coder.add([batch[field.name].fill_null("").dictionary_encode()])
            column = coder.column()
            cells = pd.Categorical.from_codes(column.codes, pd.Index(column.values, dtype=object))
            frame.insert(place, field.name, cells)
    return frame


def sheet_of_frame(frame: Any, title: str = "the frame") -> Sheet:
    """Turn a frame into text. An index counts as a column if it is named or is not numbers."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        cause = f"Labels must be in a pandas DataFrame, not a {type(frame).__name__}."
        raise UsageError(cause, "annolab.read(path) gives one from a file.")
    named = [(str(name).strip(), frame.iloc[:, i]) for i, name in enumerate(frame.columns)]
    named = [(name, series) for name, series in named if name != PREFILLED]
    for level, name in reversed(list(enumerate(frame.index.names))):
        values = frame.index.get_level_values(level)
        if values.dtype.kind not in "iu" if name is None else name not in frame.columns:
            named.insert(0, ("" if name is None else str(name), values))
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # Arrow's strings are coded outside the GIL
        columns = list(pool.map(_column, [series for _, series in named]))
    sheet = Sheet(
        place=Place(title, "frame", lambda position: None),
        header=[name for name, _ in named],
        columns=columns,
        positions=np.arange(1, len(frame) + 1, dtype=np.int32),
    )
    return trimmed(sheet)


def _column(series: Any) -> Column[str]:
    import pandas as pd

    try:
        codes, distinct = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists of ticks
        cells = zip(series.tolist(), series.isna().tolist(), strict=True)
        return text_column([None if blank else cell for cell, blank in cells])
    values = distinct.tolist()
    if distinct.dtype.kind in "iu":
        return Column(codes.astype(np.int32), list(map(str, values)))
    column = Column(codes.astype(np.int32), values)
    is_text = pd.api.types.infer_dtype(distinct) == "string"
    return without_blanks(column if is_text else column.map(cell_text))


def with_declarations(raw: RawTable, frame: Any) -> RawTable:
    """Add what the frame says of its questions: an ordered categorical is a scale."""
    told = frame.attrs.get(ATTRIBUTE, {})
    types, categories = dict(told.get("types", {})), dict(told.get("categories", {}))
    for name, dtype in frame.dtypes.items():
        if getattr(dtype, "ordered", False) and str(name) in raw.questions.values:
            types[str(name)] = "ordinal"
            categories[str(name)] = tuple(filter(None, map(cell_text, dtype.categories)))
    # Columns alone do not tell spans from their attributes.
    certain = {name: kind for name, kind in types.items() if not kind_of(kind).of_categories}
    return replace(
        raw,
        types={**types, **raw.types, **certain},
        chosen_types=frozenset(name for name, kind in types.items() if kind == "nominal"),
        categories={**raw.categories, **categories},
        ordered=frozenset(told.get("ordered", ())),
        prefills=_column(frame[PREFILLED]).take(raw.positions - 1) if PREFILLED in frame else None,
        none_apply=told.get("none_apply", False),
    )
