int main(void) {
  int *limit = 0;
  if (!limit) {
    int fallback = 10;
    limit = &fallback;
  }
  return *limit;
}
// finds: stack-use-after-scope
