"""What MNIST and EMNIST Letters consist of, and where their publishers keep them."""

import string
from dataclasses import dataclass

from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING, Framing


@dataclass(frozen=True)
class IdxFile:
    """`name` and `sha256` are those of the file once unzipped."""

    name: str
    shape: tuple[int, ...]
    sha256: str


@dataclass(frozen=True)
class Download:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class OfficialSet:
    """`files`: training images, training labels, test images, test labels."""

    name: str
    title: str
    credit: str
    classes: tuple[str, ...]
    framing: Framing
    files: tuple[IdxFile, ...]
    validation_size: int
    address: str
    downloads: tuple[Download, ...]
    first_label: int = 0
    transposed: bool = False


# fmt: off
DIGITS = OfficialSet(
    name="digits",
    title="MNIST",
    credit="Handwritten digits by LeCun, Cortes and Burges (CC BY-SA 3.0).",
    classes=tuple(string.digits),
    framing=DIGIT_FRAMING,
    files=(
        IdxFile("train-images-idx3-ubyte", (60_000, 28, 28),
                "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"),
        IdxFile("train-labels-idx1-ubyte", (60_000,),
                "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5"),
        IdxFile("t10k-images-idx3-ubyte", (10_000, 28, 28),
                "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7"),
        IdxFile("t10k-labels-idx1-ubyte", (10_000,),
                "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"),
    ),
    validation_size=10_000,
    address="https://storage.googleapis.com/cvdf-datasets/mnist/",
    downloads=(
        Download("train-images-idx3-ubyte.gz", 9_912_422,
                 "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
        Download("train-labels-idx1-ubyte.gz", 28_881,
                 "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
        Download("t10k-images-idx3-ubyte.gz", 1_648_877,
                 "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
        Download("t10k-labels-idx1-ubyte.gz", 4_542,
                 "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
    ),
)

LETTERS = OfficialSet(
    name="letters",
    title="EMNIST Letters",
    credit="Handwritten letters by Cohen, Afshar, Tapson and van Schaik (arXiv:1702.05373).",
    classes=tuple(string.ascii_uppercase),
    framing=LETTER_FRAMING,
    files=(
        IdxFile("emnist-letters-train-images-idx3-ubyte", (124_800, 28, 28),
                "7a786db773b2096a7b9a3f3275388a27711f4451548c3ca8be96f09ae94371ae"),
        IdxFile("emnist-letters-train-labels-idx1-ubyte", (124_800,),
                "e8e94c3f4353d5532fd9604b939cb4c76e7847945b9b0d9ff7884d881dead6bc"),
        IdxFile("emnist-letters-test-images-idx3-ubyte", (20_800, 28, 28),
                "d5895e82d14765b22a84342337bc5c25f1affd61cc97d3821d4e65504bbf8dbc"),
        IdxFile("emnist-letters-test-labels-idx1-ubyte", (20_800,),
                "22dbcde0a929a7f166bdac863b9195b2994d840a1e082f8f6daaeac5606376a6"),
    ),
    validation_size=20_800,
    address="https://biometrics.nist.gov/cs_links/EMNIST/",
    downloads=(
        Download("gzip.zip", 561_753_746,
                 "fb9bb67e33772a9cc0b895e4ecf36d2cf35be8b709693c3564cea2a019fcda8e"),
    ),
    first_label=1,
    transposed=True,
)
# fmt: on

OFFICIAL_SETS = {official.name: official for official in (DIGITS, LETTERS)}


MERGED_CLASSES = string.digits + string.ascii_uppercase + "abdefghnqrt"  # EMNIST Balanced has these


def official_name(classes: tuple[str, ...]) -> str | None:
    """The set that has these classes, if either does."""
    return next((name for name, known in OFFICIAL_SETS.items() if known.classes == classes), None)
