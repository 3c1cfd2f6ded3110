"""Readers of labelling tools' exports. A reader's module is loaded only once a file needs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools import detection


@dataclass(frozen=True, slots=True)
class Tool:
    """A `Reader` whose work is done by `read` in the module of its name."""

    name: str
    recognises: Callable[[Source], bool]

    def read(self, sources: Sequence[Source], options: ReadOptions) -> RawTable:
        module = import_module(f"{__name__}.{self.name.replace('-', '_')}")
        table: RawTable = module.read(sources, options)
        return table


READERS = (
    Tool("label-studio", detection.label_studio),
    Tool("prodigy", detection.prodigy),
    Tool("argilla", detection.argilla),
    Tool("labelbox", detection.labelbox),
    Tool("potato", detection.potato),
    Tool("doccano", detection.doccano),
    Tool("cvat", detection.cvat),
    Tool("mturk", detection.mturk),
    Tool("toloka", detection.toloka),
    Tool("sagemaker", detection.sagemaker),
    Tool("rayyan", detection.rayyan),
    Tool("langfuse", detection.langfuse),
    Tool("mlflow", detection.mlflow),
    Tool("brat", detection.brat),
    Tool("coco", detection.coco),
    Tool("voc", detection.voc),
    Tool("yolo", detection.yolo),
    Tool("elan", detection.elan),
    Tool("praat", detection.praat),
)
