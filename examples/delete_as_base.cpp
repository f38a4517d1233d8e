struct Shape {
  int id;
};

struct Circle : Shape {
  double radius;
};

int main() {
  Shape *shape = new Circle;
  delete shape;
}
// finds: new-delete-type-mismatch
