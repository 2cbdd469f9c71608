#ifndef FUZZ_H
#define FUZZ_H

#include "tests/support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
