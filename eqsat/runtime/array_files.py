"""Arguments from .npy and .npz files, and results as an .npz file or a summary."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.signature import Signature
from eqsat.runtime.arguments import convert_argument
from eqsat.support.errors import ArgumentError, InputError

_MAX_PRINTED_ELEMENTS = 8


@dataclass(frozen=True)
class LoadedArray:
    path: str
    key: str | None
    """Its name in an .npz file."""
    array: NDArray[Any]


def load_arrays(path: str) -> list[LoadedArray]:
    try:
        loaded = np.load(path, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [LoadedArray(path, None, loaded)]
        with loaded:
            return [LoadedArray(path, key, loaded[key]) for key in loaded.files]
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        reason = "it holds no plain arrays" if "pickle" in str(error) else error
        raise InputError(f"cannot read the file as .npy or .npz: {reason}", path) from None


def _is_extension_dtype(dtype: np.dtype[Any]) -> bool:
    """The .npy format cannot name the dtypes of `ml_dtypes`, and holds their elements as raw bytes."""
    return dtype.type.__module__ != "numpy"


def assign_arguments(signature: Signature, loaded_arrays: Sequence[LoadedArray]) -> dict[int, NDArray[Any]]:
    """Index the arrays by argument. One whose key is an argument's name goes there, and the rest fill up in order."""
    argument_count = len(signature.arguments)
    if len(loaded_arrays) > argument_count:
        expectation = f"@{signature.function_name} takes {argument_count} argument(s)"
        raise ArgumentError(f"{expectation}, but --input gives {len(loaded_arrays)}")
    indices_by_name = {parameter.name: index for index, parameter in enumerate(signature.arguments) if parameter.name}
    assigned: dict[int, LoadedArray] = {}
    positional = []
    for loaded in loaded_arrays:
        index = indices_by_name.get(loaded.key or "")
        if index is None:
            positional.append(loaded)
        elif assigned.setdefault(index, loaded) is not loaded:
            raise ArgumentError(f"{signature.describe_argument(index)} is given twice", loaded.path)
    assigned.update(zip([index for index in range(argument_count) if index not in assigned], positional, strict=False))

    arrays = {}
    for index, loaded in assigned.items():
        array, dtype = loaded.array, signature.arguments[index].dtype
        if isinstance(array, np.ndarray) and _is_extension_dtype(dtype) and array.dtype == f"V{dtype.itemsize}":
            array = array.view(dtype)
        try:
            arrays[index] = convert_argument(signature, index, array)
        except ArgumentError as error:
            raise ArgumentError(error.message, loaded.path) from None
    return arrays


def order_arguments(signature: Signature, arrays: Mapping[int, NDArray[Any]]) -> list[NDArray[Any]]:
    for index, parameter in enumerate(signature.arguments):
        if index not in arrays:
            problem = f"{signature.describe_argument(index)}, of type {parameter.format_type()}, is missing"
            raise ArgumentError(f"{problem}; give it with --input, or use --random-inputs")
    return [arrays[index] for index in range(len(arrays))]


def name_results(signature: Signature, results: Sequence[NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Key the results by their names. If a name is missing, repeated or unfit for an archive, number them all."""
    names = [parameter.name or "" for parameter in signature.results]
    if len(set(names)) < len(names) or not all(name and name.isprintable() and ".." not in name for name in names):
        names = [f"result_{index}" for index in range(len(results))]
    return dict(zip(names, results, strict=True))


def write_archive(arrays: Mapping[str, NDArray[Any]], stream: BinaryIO) -> None:
    """Like `np.savez`, which would take a key such as `file` for its own parameter."""
    with zipfile.ZipFile(stream, "w") as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.save(member, array.view(f"V{array.itemsize}") if _is_extension_dtype(array.dtype) else array)


def summarise_array(array: NDArray[Any]) -> str:
    leading_elements = [str(element) for element in array.flat[:_MAX_PRINTED_ELEMENTS]]
    if array.size > _MAX_PRINTED_ELEMENTS:
        leading_elements.append("...")
    return " ".join([f"{array.dtype.name}{list(array.shape)}", *leading_elements])
