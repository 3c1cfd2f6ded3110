"""The only place that guesses at a table's layout.

`plain` completes a layout where the headers leave one reading, and `leftovers` holds it to that.
Otherwise `shapes`, `long` and `wide` suggest whole layouts, and `ingest.readings` tries them.
"""
