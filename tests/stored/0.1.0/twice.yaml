# Drafted from "twice.h". A function runs once each TODO in it is filled in; check the guesses too.
format: 1
library: "libtwice.so"  # A guess; --library replaces it.
device: host  # Or cuda, or acl.

functions:
  twice:
    signature: void twice(int n, const float* x, float* y)
    operands:
      x: vector(n)
      y: out vector(n)
    reference: 2 * x
