// expect: new-delete-type-mismatch
// flags: -fsized-deallocation
// A derived object is deleted through a base class that has no virtual destructor.
#include "corpus.h"

struct Shape {
  TWIN(, virtual) ~Shape() = default;
  int kind = 0;
};

struct Circle : Shape {
  double radius = 1;
};

int main() {
  Shape *shape = HIDE(new Circle);
  delete shape; // BUG
}
