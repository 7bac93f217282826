#version 310 es
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer In { float x[]; };
layout(binding = 1) buffer Out { int n; float y[]; } outs[2];
LUT_INPUT(curves[2]);
shared float row[4];
void main() { outs[1].y[0] = LUT_CONTAINS(curves[0], 3) ? LUT_LOOKUP(curves[1], int(x[0])) : 0.0; }
