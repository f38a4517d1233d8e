static int *make_table(int size) { return new int[size]; }

int main() { delete make_table(4); }
// finds: alloc-dealloc-mismatch
