// What page_info.cc defines.
struct PageInfo {
  PageInfo();
  long bytes;
};

extern PageInfo page_info;
extern long word_bytes;

const long *private_bytes();
long bytes_on_demand();
