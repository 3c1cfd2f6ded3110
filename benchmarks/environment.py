"""The virtual environment that holds the built wheel and the peers, and the machine it is on."""

import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
BIN = WORK / "venv" / "bin"
PEERS = [
    "krippendorff",
    "nltk",
    "openpyxl",
    "pingouin",
    "pycocotools",
    "scikit-learn",
    "attrs",
    "tqdm",
]
# irrCAC pins an old NumPy, and crowd-kit asks for language models that Dawid-Skene never loads.
BARE_PEERS = ["irrCAC", "crowd-kit"]
_LISTED = (
    "annolab-calibration numpy pandas irrCAC krippendorff scikit-learn nltk crowd-kit pingouin"
)


def _pip(*words):
    command = [BIN / "python", "-m", "pip", "--disable-pip-version-check", "-qq", *words]
    subprocess.run(command, check=True)


def install(reuse):
    """Build the wheel and install it; pip compiles the bytecode."""
    fresh = not (reuse and (BIN / "annolab").exists())
    if fresh:
        subprocess.run([sys.executable, "-m", "venv", "--clear", BIN.parent], check=True)
    with tempfile.TemporaryDirectory() as folder:
        _pip("wheel", "--no-deps", "--wheel-dir", folder, HERE.parent)
        (wheel,) = Path(folder).glob("*.whl")
        if not fresh:
            _pip("uninstall", "--yes", "annolab-calibration")
        _pip("install", "--compile", f"{wheel}[postgres]", *PEERS)
    _pip("install", "--compile", "--no-deps", *BARE_PEERS)


def describe():
    """Name the hardware and the versions."""
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text() if listing.exists() else "")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    script = (
        "import sys, importlib.metadata as m; "
        "print(*(f'{name} {m.version(name)}' for name in sys.argv[1:]), sep=', ')"
    )
    command = [BIN / "python", "-c", script, *_LISTED.split()]
    versions = subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, {memory:.0f} GB, "
        f"{platform.system()}. Python {platform.python_version()}, {versions}."
    )
