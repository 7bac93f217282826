import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import raises

import gltensor

SOURCE = """#version 300 es
TEXTURE_INPUT(image);
TEXTURE_OUTPUT(0, result);
uniform float gain;
uniform ivec2 steps;
uniform uint more;
uniform bool lifts;
uniform mat2 turn;
layout(std140) uniform Tint { vec4 tint; };
void main() {
  vec4 texel = TEXTURE_LOAD(image, ivec2(gl_FragCoord.xy));
  result = TEXTURE_STORE(texel * gain + tint + vec4(turn * vec2(steps), more, lifts ? $(LIFT) : 0));
}"""


@pytest.mark.parametrize("minimal", [False, True])
@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", 1), ("uint8", 2), ("uint8", 4), ("float16", 4), ("float32", 4), ("int32", 4)]
)
def test_a_texture_gives_back_what_it_took(dtype, channels, minimal):
    texels = np.arange(15 * channels).astype(dtype).reshape(channels, 5, 3).T[::-1]
    with gltensor.Context(minimal=minimal) as context:
        assert_array_equal(gltensor.Texture.from_array(texels, context=context).read(), texels, strict=True)


def test_rgb_becomes_opaque_and_other_shapes_are_refused():
    texture = gltensor.Texture.from_array(np.uint8([[[1, 2, 3]]]))
    assert texture.read().tolist() == [[[1, 2, 3, 255]]]
    with raises("SHAPE_MISMATCH", r"\[1, 1, 4\], and not \[4, 1, 1\]"):
        texture.write(np.zeros((4, 1, 1), np.uint8))
    with raises("TYPE_MISMATCH", "float64"):
        texture.write(np.zeros((1, 1, 4)))
    with raises("INVALID_ARGUMENT", "rgb8"):
        gltensor.Texture(1, 1, "rgb8")
    with raises("LIMIT_EXCEEDED", "limit"):
        gltensor.Texture(gltensor.default_context().max_texture_size + 1, 1)


def test_a_filter_takes_tags_uniforms_and_a_block():
    grade = gltensor.Filter(SOURCE, {"LIFT": 7}, name="grade")
    for name, value in {"gain": 2, "steps": (1, 0), "more": 3, "lifts": True, "turn": [[4, 5], [6, 7]]}.items():
        grade.set_uniform(name, value)
    grade.set_block("Tint", np.float32([10, 20, 30, 40]))
    image, result = gltensor.Texture.from_array([[[0.5, 1, 1.5, 2]]]), gltensor.Texture(1, 1, "rgba32f")
    grade.run({"image": image}, result)
    assert result.read().tolist() == [[[15, 27, 36, 51]]]

    with raises("TYPE_MISMATCH", "steps"):
        grade.set_uniform("steps", [0.5, 1])
    with raises("UNKNOWN_NAME", "gian"):
        grade.set_uniform("gian", 1)
    with raises("SHAPE_MISMATCH", "16 bytes"):
        grade.set_block("Tint", b"")
    with raises("FEEDBACK_LOOP", "grade"):
        grade.run({"image": image}, [image])
    with raises("BAD_SHADER", "grade"):
        gltensor.Filter(SOURCE, {"LIFT": "oops"}, name="grade")
