"""The e-graph and the machinery that runs rules on it. This is the only package that imports egglog."""
