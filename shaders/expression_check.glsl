// Holds a user's expression and nothing else, so that compiling it shows whether the expression stands on its own.

float user$(FUNCTION)

void compute() {}
