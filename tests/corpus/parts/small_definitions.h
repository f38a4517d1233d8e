// The second unit of global/extern_larger_than_definition.c.
int request_count = 0, buckets[10] = {0}, limit = 2, tentative = 0;
