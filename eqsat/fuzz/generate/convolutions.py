"""The operands and attributes of named convolutions and pooling ops."""

from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import ConcreteType

# For each op, one letter for each dimension of its input, its filter and its output. `h` and `w` are spatial.
_LAYOUTS = {
    "conv_1d": ("w", "w", "w"),
    "conv_2d": ("hw", "hw", "hw"),
    "conv_1d_nwc_wcf": ("nwc", "wcf", "nwf"),
    "conv_1d_ncw_fcw": ("ncw", "fcw", "nfw"),
    "depthwise_conv_1d_nwc_wc": ("nwc", "wc", "nwc"),
    "pooling_nwc_sum": ("nwc", "w", "nwc"),
    "pooling_ncw_max": ("ncw", "w", "ncw"),
    "conv_2d_nhwc_hwcf": ("nhwc", "hwcf", "nhwf"),
    "conv_2d_nhwc_fhwc": ("nhwc", "fhwc", "nhwf"),
    "conv_2d_nchw_fchw": ("nchw", "fchw", "nfhw"),
    "depthwise_conv_2d_nhwc_hwc": ("nhwc", "hwc", "nhwc"),
    "depthwise_conv_2d_nchw_chw": ("nchw", "chw", "nchw"),
    "pooling_nhwc_max": ("nhwc", "hw", "nhwc"),
    "pooling_nhwc_min": ("nhwc", "hw", "nhwc"),
    "pooling_nchw_sum": ("nchw", "hw", "nchw"),
    "pooling_nchw_max": ("nchw", "hw", "nchw"),
    "conv_2d_ngchw_gfchw": ("ngchw", "gfchw", "ngfhw"),
    "depthwise_conv_2d_nhwc_hwcm": ("nhwc", "hwcm", "nhwcm"),
}
_MAX_OUTPUT_ELEMENTS = 1000
_WITHOUT_STRIDES = ("conv_1d", "conv_2d")


def choose_convolution(builder: Builder, output: ConcreteType) -> tuple[str, list[ConcreteType]] | None:
    """Return the name and attributes of an op with the result `output`, and the types of its two inputs."""
    choices = builder.choices
    names = [name for name, layouts in _LAYOUTS.items() if len(layouts[2]) == output.rank]
    if not names or not 0 < output.count <= _MAX_OUTPUT_ELEMENTS or output.element in ("i1", "index"):
        return None
    name = choices.choose("convolution", names)
    input_layout, filter_layout, output_layout = _LAYOUTS[name]
    dimensions = dict(zip(output_layout, output.dimensions, strict=True))
    if "c" not in dimensions:
        dimensions["c"] = builder.sample_dimension()
    input_dimensions, filter_dimensions = dict(dimensions), dict(dimensions)
    strides, dilations = [], []
    for letter in (letter for letter in output_layout if letter in "hw"):
        stride, dilation = (1 if name in _WITHOUT_STRIDES else choices.choose("stride", (1, 1, 2, 3)) for _ in range(2))
        (size, is_dynamic), window = dimensions[letter], choices.choose("window_size", (2, 3, 1))
        filter_dimensions[letter] = builder.sample_dimension(window)
        # The last elements of the input need not be read.
        input_size = (size - 1) * stride + (window - 1) * dilation + 1 + choices.choose_index("unread_size", stride)
        input_dimensions[letter] = input_size, is_dynamic
        strides.append(stride)
        dilations.append(dilation)
    if name not in _WITHOUT_STRIDES:
        vector = f"tensor<{len(strides)}xi64>"
        name += f" {{strides = dense<{strides}> : {vector}, dilations = dense<{dilations}> : {vector}}}"
    return name, [
        output.with_shape(input_dimensions[letter] for letter in input_layout),
        output.with_shape(filter_dimensions[letter] for letter in filter_layout),
    ]
