"""The built-in targets, picked by the name of the files' `Target` record."""

from typing import TYPE_CHECKING

from patsel.cache import Cache
from patsel.files import DISK, Disk
from patsel.rules.model import RuleSet
from patsel.semantics.target import Target
from patsel.targets.amdgpu.target import AMDGPU

if TYPE_CHECKING:
    from patsel.legalize.driver import Profile

_BUILT_IN: dict[str, type[Target]] = {"AMDGPU": AMDGPU}


def target_for(rules: RuleSet, cache: Cache | None = None, disk: Disk = DISK) -> Target:
    return _BUILT_IN.get(rules.target, Target)(rules, cache, disk)


def legalization_for(target: Target) -> "Profile | None":
    """None if patsel doesn't know which types the target's registers hold."""
    from patsel.targets.amdgpu.legalization import PROFILE

    return PROFILE if isinstance(target, AMDGPU) else None
