"""The screens of `calc` and `plan`."""

from annolab.features.planning.compute import Calculation, PilotPlan, Plan, QuestionPlan
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table, view
from annolab.stats.estimates import Estimate
from annolab.stats.planning import MAX_OBJECTS
from annolab.study import layout
from annolab.study.results import Skipped

_OPTIMISTIC_FROM = 5


@view.register
def _(result: Calculation) -> list[Block]:
    own = words.coefficient("conger", reviewers=len(result.rates))
    heading = Heading(
        layout.dotted(
            words.count(len(result.rates), "reviewer"),
            f"observed agreement {result.observed:g}",
            f"rates {words.listed([f'{rate:g}' for rate in result.rates])}",
        )
    )
    if result.conger.value is None:
        return [heading, Paragraph(f"Kappa is undefined: {result.conger.undefined}.", "answer")]
    conger, fleiss = (words.figure(one.value, 4) for one in (result.conger, result.fleiss))
    rows = [[own, *_steps(result.conger)], ["Fleiss' kappa", *_steps(result.fleiss)]]
    return [
        heading,
        Paragraph(f"{own} is {conger}, and Fleiss' kappa is {fleiss}.", "answer"),
        *layout.paragraph([_impossible(result)], "warning"),
        Table(["coefficient", "chance", "arithmetic", "value"], rows, "lrlr", [0]),
        Paragraph(
            f"For {own}, chance is the mean over pairs of ab + (1 − a)(1 − b), where a and b are "
            "the two reviewers' own rates. Fleiss' kappa gives everyone the mean rate. An interval "
            "needs the labels themselves: annolab check FILE.",
            "note",
        ),
    ]


def _steps(found: Estimate) -> list[str]:
    observed, chance = words.figure(found.pa, 4), words.figure(found.pe, 4)
    return [chance, f"({observed} − {chance}) / (1 − {chance})", words.figure(found.value, 4)]


def _impossible(result: Calculation) -> str:
    if result.consistent:
        return ""
    least, most = map(words.figure, result.possible)
    return (
        f"If they labelled the same objects, reviewers with these rates must agree on {least} to "
        f"{most} of the pairs, not {result.observed:g}. Check the figures."
    )


@view.register
def _(plan: Plan) -> list[Block]:
    shares = words.listed([words.percent(share) for share in plan.shares])
    heading = layout.dotted(
        f"Assuming kappa {words.figure(plan.kappa)}",
        f"shares {shares}",
        layout.weights_title(plan.weights),
    )
    note = "This takes reviewers to be alike and objects to be independent."
    if plan.panel >= _OPTIMISTIC_FROM:
        note += " With a team this large, real intervals can come out somewhat wider."
    return [Heading(heading), *_needs(plan), Paragraph(note, "note"), _gain(plan)]


@view.register
def _(pilot: PilotPlan) -> list[Block]:
    blocks: list[Block] = []
    for one in pilot.questions:
        question = one.question if len(pilot.questions) > 1 else words.question_name(one.question)
        title = layout.dotted(f"{words.round_name(pilot.round_name)} as the pilot", question)
        if isinstance(one, Skipped):
            blocks += [
                Heading(title),
                Paragraph(words.sentence(f"no plan: {one.skipped}"), "warning"),
            ]
            continue
        facts = layout.dotted(
            title,
            words.count(one.pilot_objects, "object"),
            f"{'alpha' if one.coefficient == 'alpha' else 'kappa'} {words.figure(one.kappa)}",
            layout.weights_title(one.weights),
        )
        blocks += [Heading(facts), *_needs(one)]
    plans = [question for question in pilot.questions if isinstance(question, QuestionPlan)]
    if len(plans) > 1:
        blocks.append(Paragraph(f"For every question: {_number(pilot.objects)} objects.", "answer"))
    note = (
        "The pilot's own row comes from its labels; the other team sizes are modelled from it. "
        "A small pilot gives a rough plan."
    )
    return [*blocks, Paragraph(note, "note"), _gain(plans[0])]


def _number(objects: int | None) -> str:
    return f"over {MAX_OBJECTS:,}" if objects is None else f"{objects:,}"


def _needs(plan: Plan) -> list[Block]:
    answer = (
        f"With {plan.panel:,} reviewers on each, it takes {_number(plan.objects)} objects for a "
        f"{words.confidence(plan.level)} interval no wider than {plan.width:g} "
        f"(about ±{plan.width / 2:g})."
    )
    own = plan.pilot_panel if isinstance(plan, QuestionPlan) else None
    rows = [
        [
            f"{'(the pilot) ' if one.panel == own else ''}{one.panel:,}",
            _number(one.objects),
            "" if one.labels is None else f"{one.labels:,}",
        ]
        for one in plan.by_panel
    ]
    stressed = [at for at, one in enumerate(plan.by_panel) if one.panel == plan.panel]
    table = Table(["reviewers", "objects", "labels in all"], rows, "rrr", stressed)
    return [Paragraph(answer, "answer"), table]


def _gain(plan: Plan) -> Paragraph:
    return Paragraph(
        f"To see a gain of {plan.width:g} between two rounds about four times in five, give each "
        "round that many fresh objects."
    )
