static long factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); }

int main(void) { return factorial(-1) > 0; }
// finds: stack-overflow
