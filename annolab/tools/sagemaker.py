"""SageMaker Ground Truth: a job's folder, in which two kinds of file hold the same answers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.patterns import OBJECT_SLOT
from annolab.ingest.raw import RawTable
from annolab.tools.buttons import join_buttons
from annolab.tools.detection import sagemaker_answers
from annolab.tools.files import Record, folders, records
from annolab.tools.forms import form_answers
from annolab.tools.submissions import Format, Submissions

SAGEMAKER = Format(
    name="sagemaker",
    title="SageMaker Ground Truth",
    export="Copy the job's whole output folder from S3, and give that folder.",
    in_utc=True,
)


@dataclass(frozen=True, slots=True)
class _Answer:
    """What one worker sent, in the shape of a worker's response."""

    object_id: str
    response: Record
    is_copy: bool  # from a consolidation request, which has the object's content but no times


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read workers' responses, and take from consolidation requests whatever those lack."""
    work = Submissions(SAGEMAKER, options)
    files = list(filter(sagemaker_answers, sources))
    if not files:
        cause = "It holds no worker's own answers; a manifest has only the merged ones."
        raise InputError(cause, SAGEMAKER.export, file=sources[0].name)
    contents: dict[str, Record] = {}
    found: dict[Source, list[tuple[int, _Answer]]] = defaultdict(list)
    for source in files:
        with work.file(source):
            for line, record in work.numbered(records(source, options)):
                found[source] += ((line, a) for a in _answers(record, source, contents, work))
    responded = {a.object_id for given in found.values() for _, a in given if not a.is_copy}
    for given in found.values():
        given[:] = [(line, a) for line, a in given if not (a.is_copy and a.object_id in responded)]
    join_buttons([a.response["answerContent"] for given in found.values() for _, a in given], work)
    for source, given in found.items():
        with work.file(source):
            for answer in work.each(given):
                data, response = contents.get(answer.object_id, {}), answer.response
                work.item(None if _is_named_by_pattern(options) else answer.object_id, data)
                work.submit(
                    response["workerId"],
                    form_answers(response["answerContent"], data.get("text"), work),
                    updated=response.get("submissionTime"),
                    created=response.get("submissionTime"),
                    duration=response.get("timeSpentInSeconds"),
                )
    return work.table()


def _answers(
    record: Record, source: Source, contents: dict[str, Record], work: Submissions
) -> list[_Answer]:
    """List a record's answers, and note its object's content."""
    path = folders(source)
    if "datasetObjectId" in record:
        object_id, shown = _object_id(path, record["datasetObjectId"]), record["dataObject"]
        contents[object_id] = {"text": shown.get("content"), "url": shown.get("s3Uri")}
        responses = [
            {"workerId": a["workerId"], "answerContent": json.loads(a["annotationData"]["content"])}
            for a in record["annotations"]
        ]
    elif "humanAnswers" in record:  # Augmented AI, which sends the same forms
        object_id, responses = str(record["humanLoopName"]), record["humanAnswers"]
        contents[object_id] = dict(record["inputContent"].items())
    elif (path and path[-1].isdecimal()) or _is_named_by_pattern(work.options):
        object_id, responses = _object_id(path, "".join(path[-1:])), record["answers"]
    else:
        cause = "Only its folder, worker-response/iteration-N/NUMBER, says which object this is."
        raise work.error(cause, SAGEMAKER.export)
    for response in responses:
        response["answerContent"] = dict(response["answerContent"].items())
    return [_Answer(object_id, response, "datasetObjectId" in record) for response in responses]


def _is_named_by_pattern(options: ReadOptions) -> bool:
    return OBJECT_SLOT in (options.name_pattern or "")


def _object_id(path: tuple[str, ...], number: object) -> str:
    """Put the job's name before an object's number, since each job counts from 0."""
    jobs = [job for job, below in pairwise(path) if below == "annotations"]
    return "/".join([*jobs[-1:], str(number)])
