"""A program that has tensorflow-datasets download and check files: `fetch.py FOLDER JSON`.

Its downloader works in threads that have no timeout and cannot be interrupted. In a process of
its own it can be stopped, and the memory that it takes does not stay in the learner's kernel.
"""

import json
import sys
from pathlib import Path
from typing import Any

from cnn_explorable.files import move


def fetch(folder: Path, address: str, downloads: list[dict[str, Any]]) -> None:
    """Leave each download in `folder` under its own name, or print what is wrong and exit."""
    import requests
    import tensorflow_datasets as tfds
    from tensorflow_datasets.core.download.checksums import UrlInfo
    from tensorflow_datasets.core.download.download_manager import NonMatchingChecksumError

    tfds.disable_progress_bar()
    for download in downloads:
        name, url = download["name"], address + download["name"]
        # Only the manager: the stock builders need TensorFlow and consult a Google bucket, and
        # the one for EMNIST Letters drops a part of each split.
        manager = tfds.download.DownloadManager(
            download_dir=folder,
            url_infos={
                url: UrlInfo(tfds.core.utils.Size(download["size"]), download["sha256"], name)
            },
            force_checksums_validation=True,
        )
        try:
            move(Path(manager.download(url)), folder / name)
        except NonMatchingChecksumError:
            sys.exit(f"{name} arrived incomplete or corrupt (its checksum is wrong)")
        except requests.RequestException:
            sys.exit(f"the connection was cut before all of {name} had arrived")


if __name__ == "__main__":
    fetch(Path(sys.argv[1]), **json.loads(sys.argv[2]))
