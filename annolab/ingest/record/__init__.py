"""Checking a clean label table against what is stored, and recording it as a batch.

Six rules keep a history honest. `docs/store.md` states them for users.

1. Fresh must be shown: seen content is never fresh (`core.identity`), and ids that may only be
   row numbers are checked by their answers (`restarted_ids`, `copies`).
2. New must be shown: labels that a round's reviewers bring back are new only on proof, or on the
   user's word (`routing`, `annotations`, `copies`).
3. A task stays in its round, with its second labels, its ground truth and its deletions
   (`routing`, `tasks`).
4. An edit never becomes blind, unless `--correction` says so (`changes`, `parts`, `edits`,
   `reviewers`).
5. No guessing at the clock: where a zone decides the answer, ask for it (`changes`,
   `ingest.cleaning.zones`).
6. Every act can be taken back (`batches`, `reviewers`, `store.withdrawals`), and one that moves a
   stored round's figures shows them (`shifts`).
"""
