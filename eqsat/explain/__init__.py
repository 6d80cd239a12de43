"""Optimisation remarks for `eqsat explain`, and the HTML pages of `explain`, `orders` and `costs`."""
