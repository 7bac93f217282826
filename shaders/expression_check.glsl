#version 300 es
// Holds a user's expression and nothing else, so that compiling it shows whether the expression stands on its own.

float user$(FUNCTION)

TEXTURE_OUTPUT(0, unused);

void main() {}
