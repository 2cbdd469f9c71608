#include "importing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_one_file(data, size); }
