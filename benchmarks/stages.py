"""Print the seconds that each stage of `eqsat opt --bufferize` takes on each model, excluding process start-up."""

import argparse
from collections.abc import Sequence

import eqsat
from benchmarks.corpus import list_model_names, load_model


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stages", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(list_model_names())} (default: all)")
    parser.add_argument("--tensors", action="store_true", help="stop before bufferization")
    parsed = parser.parse_args(arguments)
    for name in sorted(set(parsed.models).difference(list_model_names())):
        parser.error(f"there is no model {name!r}")
    options = eqsat.Options(bufferize=not parsed.tensors)

    # The first run compiles the rules, and passes through every stage.
    stages = list(eqsat.optimize(load_model("mlp"), options).report.seconds)
    headings = [*stages, "total"]
    print(f"{'model':18}", *(f"{heading:>6}" for heading in headings), sep="  ")
    for name in parsed.models or list_model_names():
        seconds = eqsat.optimize(load_model(name), options).report.seconds
        durations = [*(seconds.get(stage, 0.0) for stage in stages), sum(seconds.values())]
        cells = (f"{duration:{max(6, len(heading))}.2f}" for heading, duration in zip(headings, durations, strict=True))
        print(f"{name:18}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
