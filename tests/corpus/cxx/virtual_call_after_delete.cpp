// expect: use-after-free
// A virtual call reads the table pointer of a deleted object.
#include "corpus.h"

struct Task {
  virtual ~Task() = default;
  virtual int priority() const { return 1; }
};

int main() {
  Task *task = HIDE(new Task);
  TWIN(delete HIDE(task), );
  USE(task->priority()); // BUG
  TWIN(, delete task);
}
