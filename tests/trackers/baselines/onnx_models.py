"""Tiny ONNX networks with the inputs and outputs of NanoTrack and VitTrack, which follow a bright target.

The files are encoded here, because the `onnx` package is large. The field numbers are those of onnx.proto.
"""

import numpy as np

FLOAT_TYPE, INTEGERS_TYPE = 1, 7


def encode_varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + encode_varint(number // 128)


def encode_message(*fields):
    """Encode (field number, value) pairs, where a value is an integer, text or an encoded message."""
    message = b""
    for number, value in fields:
        if isinstance(value, int):
            message += encode_varint(number * 8) + encode_varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            message += encode_varint(number * 8 + 2) + encode_varint(len(content)) + content
    return message


def encode_node(operator, inputs, output, **attributes):
    attribute_fields = [
        (5, encode_message((1, name), *((8, item) for item in items), (20, INTEGERS_TYPE)))
        for name, items in attributes.items()
    ]
    return 1, encode_message(*((1, name) for name in inputs), (2, output), (4, operator), *attribute_fields)


def encode_tensor(name, values):
    array = np.array(values, "<f4")
    sizes = ((1, size) for size in array.shape)
    return 5, encode_message(*sizes, (2, FLOAT_TYPE), (8, name), (9, array.tobytes()))


def encode_convolution(source, output, weights, biases):
    """Return the fields of a 1x1 convolution with (outputs, inputs) `weights`."""
    names = [f"{output}_weights", f"{output}_biases"]
    return [
        encode_node("Conv", [source, *names], output, kernel_shape=[1, 1]),
        encode_tensor(names[0], np.array(weights)[..., None, None]),
        encode_tensor(names[1], biases),
    ]


def encode_pooling(source, output):
    return encode_node("AveragePool", [source], output, kernel_shape=[15, 15], strides=[16, 16])


def encode_template_use(source, template, output):
    """Return nodes that subtract 0 times `template` from `source`, since OpenCV rejects an unused input."""
    return [
        encode_node("GlobalAveragePool", [template], "template_mean"),
        *encode_convolution("template_mean", "zeros", np.zeros((3, 3)), np.zeros(3)),
        encode_node("Sub", [source, "zeros"], output),
    ]


def write_model(path, fields, input_shapes, output_shapes):
    def encode_value_info(name, shape):
        sizes = ((1, encode_message((1 if isinstance(size, int) else 2, size))) for size in shape)
        tensor_type = encode_message((1, FLOAT_TYPE), (2, encode_message(*sizes)))
        return encode_message((1, name), (2, encode_message((1, tensor_type))))

    inputs = [(11, encode_value_info(*item)) for item in input_shapes.items()]
    outputs = [(12, encode_value_info(*item)) for item in output_shapes.items()]
    graph = encode_message(*fields, (2, path.stem), *inputs, *outputs)
    path.write_bytes(encode_message((1, 7), (7, graph), (8, encode_message((2, 11)))))
    return str(path)


def write_nano_models(directory):
    """Return the options of `nano`. The score rises with the first channel, and the box keeps its size."""
    backbone = write_model(
        directory / "backbone.onnx",
        [encode_pooling("input", "output")],
        {"input": (1, 3, "height", "width")},
        {"output": (1, 3, "rows", "columns")},
    )
    neckhead = write_model(
        directory / "neckhead.onnx",
        [
            *encode_template_use("input2", "input1", "features"),
            *encode_convolution("features", "output1", [[0, 0, 0], [0.04, 0, 0]], [0, -5]),
            *encode_convolution("features", "output2", np.zeros((4, 3)), [32] * 4),
        ],
        {"input1": (1, 3, 8, 8), "input2": (1, 3, 16, 16)},
        {"output1": (1, 2, 16, 16), "output2": (1, 4, 16, 16)},
    )
    return {"backbone": backbone, "neckhead": neckhead}


def write_vit_model(directory):
    """Return the options of `vit`, which behaves as `nano` does."""
    fields = [
        encode_pooling("search", "pooled"),
        *encode_template_use("pooled", "template", "features"),
        *encode_convolution("features", "logits", [[2, 0, 0]], [0]),
        encode_node("Sigmoid", ["logits"], "output1"),
        *encode_convolution("features", "output2", np.zeros((2, 3)), [0.25] * 2),
        *encode_convolution("features", "output3", np.zeros((2, 3)), [0.5] * 2),
    ]
    input_shapes = {"template": (1, 3, 128, 128), "search": (1, 3, 256, 256)}
    output_shapes = {"output1": (1, 1, 16, 16), "output2": (1, 2, 16, 16), "output3": (1, 2, 16, 16)}
    return {"net": write_model(directory / "vit.onnx", fields, input_shapes, output_shapes)}
