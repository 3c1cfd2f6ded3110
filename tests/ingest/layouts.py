"""One simulated study, written in layouts drawn at random, with columns that distract."""

import csv
import json
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

SCALES = [
    ["yes", "no"],
    ["0", "1"],
    ["1", "2", "3", "4", "5"],
    ["billing", "delivery", "refund", "other"],
    ["-1", "0", "1"],
]
PEOPLE = [
    ["ana", "ben", "cai"],
    ["Rater 1", "Rater 2", "Rater 3"],
    ["JK", "MP"],
    ["coder_a", "coder_b"],
    ["c1", "c2", "c3"],
    ["Okafor", "Lindqvist", "Tanaka", "Moreau"],
]
QUESTIONS = [["tone", "topic"], ["Q1", "Q2"], ["is_funny", "word_choice"], ["Stil", "Thema"]]
IDS = ["id", "item", "post_id", "Beleg", "clip", "PMID", "No.", "essay"]
WHO = ["rater", "Annotator", "worker_id", "who", "Kodierer", "expert", "initials"]
LABELS = ["label", "rating", "verdict", "Urteil", "sentiment", "score", "my_answer"]
TEXTS = ["text", "headline", "Satz", "body"]
WORDS = [
    "the",
    "parcel",
    "came",
    "late",
    "again",
    "and",
    "nobody",
    "at",
    "the",
    "desk",
    "could",
    "say",
    "why",
    "it",
    "had",
]


class Study:
    """`answers` holds each label by question, object and reviewer."""

    def __init__(self, random, questions=1, gaps=True, sizes=(24, 36, 60)):
        self.random, self.people = random, random.choice(PEOPLE)
        self.questions = random.choice(QUESTIONS)[:questions]
        form = random.choice(["{}", "10{:02}", "doc-{}", "img_{:03}.png"])
        self.objects = [form.format(n + 1) for n in range(random.choice(sizes))]
        self.texts = {o: " ".join(random.sample(WORDS, 9)) + f" ({o})" for o in self.objects}
        self.answers, self.truths = {}, {}
        missing = random.choice([0, 0, 0.1]) if gaps else 0
        for question in self.questions:
            scale = random.choice(SCALES)
            for at, name in enumerate(self.objects):
                truth = self.truths[name] = scale[at] if at < len(scale) else random.choice(scale)
                for who in self.people:
                    if at < len(scale) or random.random() >= missing:
                        slips = at >= len(scale) and random.random() < 0.25
                        self.answers[question, name, who] = random.choice(scale) if slips else truth
        self.id, self.who, self.label = (random.choice(names) for names in (IDS, WHO, LABELS))
        self.about = self._about()

    def _about(self):
        """Draw columns that describe each object."""
        random = self.random
        makers = {
            random.choice(TEXTS): self.texts.get,
            "source": lambda _: random.choice(["web", "app", "phone"]),
            "year": lambda _: str(random.randint(1995, 2024)),
            "length": lambda _: str(random.randint(20, 900)),
            "english": lambda _: random.choice(["0", "1"]),
            "gold": self.truths.get,
            "url": lambda name: f"https://example.org/{name}",
        }
        chosen = random.sample(list(makers), random.randint(0, 3))
        return {name: {o: makers[name](o) for o in self.objects} for name in chosen}

    def row(self, name):
        return {self.id: name, **{header: cells[name] for header, cells in self.about.items()}}

    def own(self):
        """Draw columns that belong to each label, and return what fills them."""
        random = self.random
        makers = {
            "confidence": lambda: str(random.randint(1, 5)),
            "seconds": lambda: f"{random.uniform(2, 60):.1f}",
            "notes": lambda: random.choice(["", "", "", "", "not sure", "hard one"]),
        }
        chosen = random.sample(list(makers), random.randint(0, 2))
        return lambda: {name: makers[name]() for name in chosen}

    def said(self, name, who):
        """One reviewer's answers about an object, by header."""
        headers = self.questions if len(self.questions) > 1 else [self.label]
        given = (self.answers.get((q, name, who), "") for q in self.questions)
        return dict(zip(headers, given, strict=True))

    def pairs(self):
        found = [(o, who) for o in self.objects for who in self.people]
        found = [pair for pair in found if any(self.said(*pair).values())]
        order = self.random.choice(["object", "reviewer", "none"])
        if order == "none":
            self.random.shuffle(found)
        return sorted(found, key=lambda pair: pair[1]) if order == "reviewer" else found

    def labels(self):
        return [(*key, answer) for key, answer in self.answers.items()]


def outline(labels, named=True):
    """Describe each question's labels in a way that no name of a question or an object changes."""
    by_object, by_reviewer = (defaultdict(lambda: defaultdict(list)) for _ in range(2))
    for question, name, who, answer in labels:
        by_object[question][name].append(answer)
        by_reviewer[question][who].append(answer)

    def bags(groups):
        return Counter(tuple(sorted(map(str, answers))) for answers in groups.values())

    return [(bags(by_object[q]), named and bags(by_reviewer[q])) for q in by_object]


def save(
    random, rows, stem, forms=("csv", "csv", "semicolons", "tsv", "json", "jsonl"), header=True
):
    form = random.choice(forms)
    path = Path(f"{stem}.{'csv' if form == 'semicolons' else form}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if form in ("json", "jsonl"):
        path.write_text(json.dumps(rows) if form == "json" else "\n".join(map(json.dumps, rows)))
        return path
    with path.open("w", newline="") as stream:
        if header and random.random() < 0.15:
            stream.write("# Saved from the labelling sheet on Friday\n")
        separator = {"csv": ",", "semicolons": ";", "tsv": "\t"}[form]
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows([list(rows[0])] * header + [list(row.values()) for row in rows])
    return path


def long(study):
    own = study.own()
    rows = [{**study.row(o), study.who: w, **study.said(o, w), **own()} for o, w in study.pairs()]
    return [save(study.random, rows, "labels")]


def long_with_id_in_parts(study):
    first, second = study.random.choice(
        [("doc_id", "sent_id"), ("paper", "trial"), ("file", "line")]
    )
    parts = {o: {first: f"d{n // 4}", second: str(n % 4 + 1)} for n, o in enumerate(study.objects)}
    rows = [{**parts[o], study.who: w, **study.said(o, w)} for o, w in study.pairs()]
    return [save(study.random, rows, "labels")]


def long_by_question(study):
    asked = study.random.choice(["question", "criterion", "Frage", "metric"])
    rows = [
        {**study.row(o), study.who: who, asked: question, study.label: answer}
        for question, o, who, answer in study.labels()
    ]
    return [save(study.random, rows, "labels")]


def long_with_no_header(study):
    rows = [{"a": o, "b": w, **study.said(o, w)} for o, w in study.pairs()]
    return [save(study.random, rows, "labels", ("csv", "tsv"), header=False)]


def wide(study):
    form = "{1}" if len(study.questions) == 1 else "{0}_{1}"
    form = study.random.choice([form, "{0}_{1}", "{1}_{0}", "{1} {0}", "{0} ({1})", "{0}.{1}"])
    cells = [(q, who) for q in study.questions for who in study.people]
    if study.random.random() < 0.5:
        cells.sort(key=lambda cell: cell[1])
    rows = [
        {**study.row(o), **{form.format(q, w): study.answers.get((q, o, w), "") for q, w in cells}}
        for o in study.objects
    ]
    return [save(study.random, rows, "labels")]


def wide_with_no_header(study):
    rows = [{w: study.said(o, w)[study.label] for w in study.people} for o in study.objects]
    return [save(study.random, rows, "labels", ("csv", "tsv"), header=False)]


def name_beside_each_label(study):
    rows = []
    for name in study.objects:
        rows.append(study.row(name))
        for n, who in enumerate(study.random.sample(study.people, len(study.people)), 1):
            rows[-1] |= {f"Coder {n}": who, f"Code {n}": study.said(name, who)[study.label]}
    return [save(study.random, rows, "labels")]


def row_per_reviewer(study):
    form = study.random.choice(["Q{}", "item_{}", "How does message {} sound?", "V{}"])
    who = study.random.choice(["Name", "respondent", "rater", "ResponseId", ""])
    rows = [
        {
            who: w,
            **{
                form.format(n): study.said(o, w)[study.label]
                for n, o in enumerate(study.objects, 1)
            },
        }
        for w in study.people
    ]
    return [save(study.random, rows, "form", ("csv", "tsv"))]


def file_per_reviewer(study):
    name = study.random.choice(
        ["{}", "labels_{}", "{}-final-v2", "{}/labels", "2026 study {} done"]
    )
    forms, own = [study.random.choice(["csv", "tsv", "jsonl"])], study.own()
    pairs = study.pairs()
    return [
        save(
            study.random,
            [{**study.row(o), **study.said(o, w), **own()} for o, w in pairs if w == who],
            name.format(who),
            forms,
        )
        for who in study.people
    ]


def file_per_object(study):
    pairs = study.pairs()
    return [
        save(
            study.random,
            [{study.who: w, **study.said(o, w)} for o, w in pairs if o == name],
            f"{name}/answers",
            ["json"],
        )
        for name in study.objects
    ]


def nested_list(study):
    key, pairs = study.random.choice(["annotations", "judgments", "votes"]), study.pairs()
    rows = [
        {
            **study.row(name),
            key: [{study.who: w, **study.said(o, w)} for o, w in pairs if o == name],
        }
        for name in study.objects
    ]
    return [save(study.random, rows, "labels", ("json", "jsonl"))]


def nested_map(study):
    def answer(name, who):
        said = study.said(name, who)
        return said if len(said) > 1 else said[study.label]

    rows = [
        {**study.row(o), "ratings": {w: answer(o, w) for w in study.people}} for o in study.objects
    ]
    return [save(study.random, rows, "labels", ("json", "jsonl"))]


def parallel_lists(study):
    join = study.random.choice([list, ",".join, "|".join])
    rows = []
    for name in study.objects:
        said = {w: x for w in study.people if (x := study.said(name, w)[study.label])}
        rows.append({**study.row(name), "annotators": join(said), "labels": join(said.values())})
    return [
        save(study.random, rows, "labels", ("json", "jsonl") if join is list else ("csv", "json"))
    ]


def double_entry(study):
    numbers = {who: n for n, who in enumerate(study.people, 1)}
    rows = [{"record_id": f"{o}--{numbers[w]}", **study.said(o, w)} for o, w in study.pairs()]
    return [save(study.random, rows, "export", ("csv",))]


def frequencies(study):
    found = Counter(
        tuple(study.said(o, w)[study.label] for w in study.people) for o in study.objects
    )
    header = study.random.choice(["freq", "n", "Count"])
    rows = [
        {**dict(zip(study.people, cells, strict=True)), header: n} for cells, n in found.items()
    ]
    return [save(study.random, rows, "table")]


def counts(study):
    scale = sorted(set(study.answers.values()))
    given = Counter((name, answer) for _, name, _, answer in study.labels())
    rows = [{study.id: o, **{c: given[o, c] for c in scale}} for o in study.objects]
    return [save(study.random, rows, "counts")]


def unsigned(study):
    rows = [{**study.row(o), **study.said(o, w)} for o, w in study.pairs()]
    return [save(study.random, rows, "ratings")]


def wide_with_a_majority(study):
    """The headers do not tell the majority's column from a reviewer's."""
    header = study.random.choice(["Mehrheit", "label_comb", "team"])
    rows = []
    for name in study.objects:
        said = {w: study.said(name, w)[study.label] for w in study.people}
        rows.append({study.id: name, **said, header: Counter(said.values()).most_common(1)[0][0]})
    return [save(study.random, rows, "labels")]


def wide_with_a_text_twice(study):
    texts = study.texts | {study.objects[1]: study.texts[study.objects[0]]}
    cells = [(q, n, w) for q in study.questions for n, w in enumerate(study.people, 1)]
    rows = [
        {"text": texts[o], **{f"{q}_{n}": study.answers.get((q, o, w), "") for q, n, w in cells}}
        for o in study.objects
    ]
    return [save(study.random, rows, "labels")]


def lettered_name_beside_each_label(study):
    rows = []
    for name in study.objects:
        rows.append(study.row(name))
        for n, who in enumerate(study.random.sample(study.people, len(study.people)), 1):
            rows[-1] |= {f"hate_G{n}": study.said(name, who)[study.label], f"annotator_G{n}": who}
    return [save(study.random, rows, "labels")]


def long_by_criterion_id(study):
    rows = [
        {"art_id": o, "ann": f"Ann. {study.people.index(who)}", "criteriaID": q, "annotation": x}
        for q, o, who, x in study.labels()
    ]
    return [save(study.random, rows, "labels")]


def form_with_numbered_cases(study):
    form = study.random.choice(["Question {}: {}", "{}. {}", "Q{}) {}"])
    rows = [{"Record ID": n, "Degree": "MD"} for n, _ in enumerate(study.people, 7)]
    for row, who in zip(rows, study.people, strict=True):
        for n, name in enumerate(study.objects, 1):
            row[form.format(n, study.texts[name])] = study.said(name, who)[study.label]
            row[f"How sure are you of answer {n}?"] = study.random.randint(6, 10)
    return [save(study.random, rows, "form", ("csv", "tsv"))]


def form_with_ids_in_headers(study):
    """Nothing names the reviewer of a row."""
    cells = [(q, o, 37 * n + 100) for n, o in enumerate(study.objects) for q in study.questions]
    rows = [
        {f"{n}-{q}": study.answers.get((q, o, w), "") for q, o, n in cells} for w in study.people
    ]
    return [save(study.random, rows, "form", ("csv", "tsv"))]


def wide_with_a_pair_of_words(study):
    rows = [
        {
            **{f"word{k}": f"w{(n + k) % len(study.objects)}" for k in (1, 2)},
            **{f"sub{k}": study.said(o, w)[study.label] for k, w in enumerate(study.people, 1)},
        }
        for n, o in enumerate(study.objects)
    ]
    return [save(study.random, rows, "labels")]


def files_with_the_same_rows(study):
    """No ids, and headings that are written only where they change."""
    systems = [f"system {n // 6}" if n % 6 == 0 else "" for n in range(len(study.objects))]
    return [
        save(
            study.random,
            [
                {"System": system, "Run": n % 3, **study.said(o, who)}
                for n, (o, system) in enumerate(zip(study.objects, systems, strict=True))
            ],
            f"rater{number}",
            ["jsonl"],
        )
        for number, who in enumerate(study.people, 1)
    ]


def lists_within_lists(study):
    pairs = study.pairs()
    sentences = [
        {
            "sentence": study.texts[name],
            "responses": [{study.who: w, **study.said(o, w)} for o, w in pairs if o == name],
        }
        for name in study.objects
    ]
    rows = [
        {"article": f"a{n}", "parts": sentences[n : n + 3]} for n in range(0, len(sentences), 3)
    ]
    return [save(study.random, rows, "labels", ("json", "jsonl"))]


def counts_with_a_total_and_a_winner(study):
    scale = sorted(set(study.answers.values()))
    rows = []
    for name in study.objects:
        votes = [list(study.said(name, w).values()) for w in study.people]
        tally = {f"n_{c}": votes.count([c]) for c in scale}
        winner = list(tally.values()).index(max(tally.values()))
        rows.append({study.id: name, "count": sum(tally.values()), **tally, "class": winner})
    study.answers = {key: f"n_{answer}" for key, answer in study.answers.items()}
    return [save(study.random, rows, "counts")]


def unsigned_list(study):
    rows = [
        {
            **study.row(o),
            "Antworten": ", ".join(study.said(o, w)[study.label] for w in study.people),
        }
        for o in study.objects
    ]
    return [save(study.random, rows, "ratings")]


def unsigned_by_question(study):
    study.answers = {(f"on {q}", o, w): x for (q, o, w), x in study.answers.items()}
    rows = [{"SubjectID": o, "Outcome": q, "Rating": x} for q, o, _, x in study.labels()]
    return [save(study.random, rows, "ratings")]


def long_with_questions_as_objects(study):
    """As in a test, or a survey of cases."""
    numbers = {name: n for n, name in enumerate(study.objects, 1)}
    rows = [
        {"physician_id": w, "question": numbers[o], "kind": "AB"[numbers[o] % 2], "decision": x}
        for _, o, w, x in study.labels()
    ]
    return [save(study.random, rows, "labels")]


def form_with_a_word_before_each_number(study):
    names = dict(zip(study.questions, ("calm", "stress"), strict=True))
    cells = {f"image_{n}_{names[q]}": (q, o) for n, o in enumerate(study.objects) for q in names}
    rows = [
        {"rater": w, **{name: study.answers.get((*cell, w), "") for name, cell in cells.items()}}
        for w in study.people
    ]
    return [save(study.random, rows, "form", ("csv", "tsv"))]


def files_with_a_text_twice(study):
    texts = study.texts | {study.objects[-1]: study.texts[study.objects[0]]}
    return [
        save(
            study.random,
            [{"Satz": texts[o], **study.said(o, who)} for o in study.objects],
            f"annotator{number}",
            ["jsonl"],
        )
        for number, who in enumerate(study.people, 1)
    ]


def map_beside_a_list_of_names(study):
    rows = [
        {
            **study.row(o),
            "annotators": ",".join(study.people),
            "votes": {w: study.said(o, w)[study.label] for w in study.people},
        }
        for o in study.objects
    ]
    return [save(study.random, rows, "labels", ("json", "jsonl"))]


def unsigned_lists_beside_a_list_of_questions(study):
    def scores(name):
        return {q: [study.answers[q, name, w] for w in study.people] for q in study.questions}

    whole = {
        "dataset": "simulated",
        "metrics": [{"metric": question} for question in study.questions],
        "instances": [{"id": o, "scores": scores(o)} for o in study.objects],
    }
    (path := Path("ratings.json")).write_text(json.dumps(whole))
    return [path]


ONE_QUESTION = [
    *(long, long_with_id_in_parts, long_with_no_header, wide, wide_with_no_header),
    *(name_beside_each_label, row_per_reviewer, file_per_reviewer, file_per_object, nested_list),
    *(nested_map, parallel_lists, double_entry, frequencies, counts, unsigned),
    *(wide_with_a_majority, lettered_name_beside_each_label, form_with_numbered_cases),
    *(lists_within_lists, counts_with_a_total_and_a_winner, unsigned_list),
    *(wide_with_a_pair_of_words, long_with_questions_as_objects, map_beside_a_list_of_names),
]
TWO_QUESTIONS = [
    long,
    long_by_question,
    wide,
    file_per_reviewer,
    nested_list,
    nested_map,
    double_entry,
    *(wide_with_a_text_twice, long_by_criterion_id, files_with_the_same_rows),
    *(unsigned, unsigned_by_question, form_with_ids_in_headers),
    *(files_with_a_text_twice, unsigned_lists_beside_a_list_of_questions),
    form_with_a_word_before_each_number,
]
LAYOUTS = [(layout, 1) for layout in ONE_QUESTION] + [(layout, 2) for layout in TWO_QUESTIONS]
UNNAMED = (
    *(counts, unsigned, counts_with_a_total_and_a_winner, unsigned_list, unsigned_by_question),
    unsigned_lists_beside_a_list_of_questions,
)
WITHOUT_GAPS = (
    *(frequencies, counts, file_per_object, wide_with_no_header),
    *(wide_with_a_majority, unsigned_list, unsigned_lists_beside_a_list_of_questions),
)


def draw(seed):
    """Write one layout; return its files, the study, and whether its reviewers are named."""
    layout, questions = LAYOUTS[seed % len(LAYOUTS)]
    # It takes many objects to show that a column is never outvoted.
    sizes = [150] if layout is wide_with_a_majority else [24, 36, 60]
    study = Study(Random(seed), questions, gaps=layout not in WITHOUT_GAPS, sizes=sizes)
    return layout(study), study, layout not in UNNAMED
