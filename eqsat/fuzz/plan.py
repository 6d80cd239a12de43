"""The fuzzer's options. This module imports little, so that the command line can show the defaults quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

EXAMPLES_PER_RULE, EXAMPLES_PER_NAMED_RULE, EXAMPLES_PER_MUTANT, PIPELINE_EXAMPLES = 15, 300, 150, 1000
_PIPELINE_EXAMPLES_PER_EXAMPLE = 40
_PIPELINE_EXAMPLES_PER_NATIVE_EXAMPLE = 50


@dataclass(frozen=True)
class Plan:
    """The options of `eqsat fuzz`."""

    rules: Sequence[str | Path] = ()
    without: Sequence[str] = ()
    only: Sequence[str] = ()
    """The rules or groups to test. By default all of them, and then the whole pipeline too."""
    pipeline_only: bool = False
    seed: int = 0
    examples: int | None = None
    """The number of programs on which each rule should match. With `pipeline_only`, the number of programs."""
    seconds: float | None = None
    """Repeat with new programs until this timeout or a failure."""
    jobs: int = 1
    cluster: str | None = None
    native: bool = False
    """Run every output of the pipeline as native code. By default one in 50 is."""
    rtol: float = 0.0
    atol: float = 0.0
    """A float passes if `|after - before| <= atol + rtol * |before|`. If both are 0, the bits must be equal."""

    @property
    def examples_per_rule(self) -> int:
        return self.examples or (EXAMPLES_PER_NAMED_RULE if self.only else EXAMPLES_PER_RULE)

    @property
    def pipeline_examples(self) -> int:
        if self.pipeline_only:
            return self.examples or PIPELINE_EXAMPLES
        return 0 if self.only else _PIPELINE_EXAMPLES_PER_EXAMPLE * self.examples_per_rule

    @property
    def native_examples(self) -> int:
        """The number of `pipeline_examples` that run as native code."""
        return self.pipeline_examples // (1 if self.native else _PIPELINE_EXAMPLES_PER_NATIVE_EXAMPLE)
