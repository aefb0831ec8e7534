"""Finding a grammar's image in the cache, and recompiling it when it is stale or corrupt."""

import functools
import hashlib
import os
from pathlib import Path

from ebl_nlg import files
from ebl_nlg.files.image import CachedImage, Image
lazy from ebl_nlg.grammar.compiler import compile_grammar

# The packages that cannot affect a cached result, and so are not read for its key. Any package that
# is not listed is part of the key, so a missing name costs start-up time but never a stale result.
TEMPLATE_INDEPENDENT_PACKAGES = frozenset(
    {
        "api",
        "commands",
        "dialogue",
        "export",
        "parallel",
        "parsing",
        "ranking",
        "rendering",
        "server",
        "tools",
        "training",
        "treebanking",
    }
)
IMAGE_INDEPENDENT_PACKAGES = TEMPLATE_INDEPENDENT_PACKAGES | {
    "chart",
    "chart_mapping",
    "ebl",
    "generation",
}


def load_image(config_path: Path) -> Image:
    """Return the cached image for `config_path`, compiling it first if it is missing or stale.

    Concurrent processes may each compile the grammar. Each replaces the file atomically.
    """
    cached = CachedImage(f"{files.make_absolute(config_path)}\n{compute_code_digest()}", "image")
    image = cached.open()
    if image is not None:
        if _is_current(image):
            return image
        image = Image(bytes(image.content))  # Windows cannot replace a file while it is mapped.
    return cached.store(compile_grammar(config_path, compute_code_digest(), image))


@functools.cache
def compute_code_digest(excluded_packages: frozenset[str] = IMAGE_INDEPENDENT_PACKAGES) -> str:
    """Return a digest of the package's code outside `excluded_packages`."""
    return files.compute_code_digest(files.PACKAGE_DIRECTORY, excluded_packages)


def _is_current(image: Image) -> bool:
    """Return True if no source file of `image` has changed, and no absent file now exists."""
    manifest = image.load_value("manifest")
    try:
        return not any(map(os.path.isfile, manifest["absent"])) and all(
            hashlib.sha256(Path(file).read_bytes()).hexdigest() == checksum
            for file, checksum in manifest["sources"].items()
        )
    except OSError:
        return False
