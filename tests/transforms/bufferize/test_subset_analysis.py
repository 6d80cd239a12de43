"""Compares the subset predicates with the sets of elements of random nested slices."""

from random import Random

import numpy as np

from eqsat.dialects.enodes import Window
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize.subset_analysis import (
    IndexAnalysis,
    are_disjoint,
    contains,
    extend_path,
    list_complement_slices,
)

STORAGE = np.arange(48).reshape(6, 8)


def apply_slice(array, offsets, sizes, strides):
    indices = (offset + stride * np.arange(size) for offset, size, stride in zip(offsets, sizes, strides, strict=True))
    return array[np.ix_(*indices)]


def sample_range(random, extent, max_stride):
    offset, stride = random.randrange(extent), random.randint(1, max_stride)
    return offset, random.randint(1, len(range(offset, extent, stride))), stride


def sample_view(random):
    """Return the path of a slice of a slice, and the set of its elements."""
    path, elements = (), STORAGE
    for _ in range(random.randint(1, 2)):
        parameters = tuple(zip(*(sample_range(random, extent, 3) for extent in elements.shape), strict=True))
        path = extend_path(path, IndexAnalysis(SearchLimits()).get_slice_step(Window(*parameters, (0, 1))))
        elements = apply_slice(elements, *parameters)
    return path, set(elements.flat)


def test_predicates_imply_the_relations_of_the_element_sets():
    random, disjoint_count, contained_count = Random(0), 0, 0
    for _ in range(1000):
        (first_path, first_elements), (second_path, second_elements) = sample_view(random), sample_view(random)
        if are_disjoint(first_path, second_path):
            disjoint_count += 1
            assert first_elements.isdisjoint(second_elements)
        if contains(first_path, second_path):
            contained_count += 1
            assert first_elements >= second_elements
    assert disjoint_count > 500 and contained_count > 5


def test_slice_and_its_complement_partition_the_tensor():
    random = Random(0)
    for _ in range(100):
        offsets, sizes, strides = zip(*(sample_range(random, extent, 1) for extent in STORAGE.shape), strict=True)
        slices = [(offsets, sizes, strides), *list_complement_slices(STORAGE.shape, offsets, sizes)]
        elements = [element for parameters in slices for element in apply_slice(STORAGE, *parameters[:3]).flat]
        assert sorted(elements) == list(range(STORAGE.size))
