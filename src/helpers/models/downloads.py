"""Large downloads that go on from where they broke off. The hub's own client starts such a file again."""

import hashlib
import sys
from pathlib import Path
from typing import BinaryIO

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.file_download import HfFileMetadata, http_get
from tqdm import tqdm

from helpers.errors import UserError
from helpers.models.identity import cache_folder


def require_xet(name: str, size: int) -> None:
    if size > hub.constants.MAX_HTTP_DOWNLOAD_SIZE and not hub.utils._runtime.is_xet_available():
        remedy = "Unset HF_HUB_DISABLE_XET" if hub.constants.HF_HUB_DISABLE_XET else "Run `pip install hf_xet`"
        raise UserError(f"{name} has a file of {size / 1e9:.0f} GB, which the hub sends only through Xet. {remedy}.")


def partial_file(name: str, commit: str | None, file: str) -> Path:
    return cache_folder(name) / "partial" / f"{commit}-{file.replace('/', '--')}"


def fetch_blob(name: str, commit: str | None, file: str) -> None:
    """Put the file in the hub's cache under its SHA-256, where the hub's client finds it and links it."""
    url, partial = hub.hf_hub_url(name, file, revision=commit), partial_file(name, commit, file)
    about = hub.get_hf_file_metadata(url)
    if not about.size or not hub.file_download.REGEX_SHA256.match(about.etag or ""):
        return  # a mirror that gives no checksum, without which pieces cannot safely be joined
    blob = cache_folder(name) / "blobs" / str(about.etag)
    partial.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{partial}.lock"):
        if blob.exists():
            return
        with partial.open("ab") as out:
            if out.tell() < about.size:
                _append(name, url, about, out)
        if partial.stat().st_size < about.size:
            raise UserError(f"The download of {file} from {name} broke off. The same command goes on from there.")
        with partial.open("rb") as whole:
            if hashlib.file_digest(whole, "sha256").hexdigest() != about.etag:
                partial.unlink()
                raise UserError(f"{file} from {name} arrived damaged, and was deleted. Run the command again.")
        blob.parent.mkdir(exist_ok=True)
        partial.rename(blob)


def _append(name: str, url: str, about: HfFileMetadata, out: BinaryIO) -> None:
    headers = hub.utils.build_hf_headers()
    if about.xet_file_data is None or not hub.utils._runtime.is_xet_available():
        # With no `expected_size`, it does not refuse a mirror's file of over 50 GB. The caller checks the length.
        http_get(url, out, resume_size=out.tell(), headers=headers, displayed_filename=name)
        return
    import hf_xet

    file, shown = hf_xet.XetFileInfo(about.xet_file_data.file_hash, about.size), sys.stderr.isatty()
    try:
        group = hf_xet.XetSession().new_download_stream_group(
            token_refresh_url=about.xet_file_data.refresh_route, token_refresh_headers=headers
        )
        with tqdm(desc=name, initial=out.tell(), total=about.size, unit="B", unit_scale=True, disable=not shown) as bar:
            for chunk in group.download_stream(file, start=out.tell()):
                bar.update(out.write(chunk))
    except RuntimeError as error:
        raise OSError(error) from None
