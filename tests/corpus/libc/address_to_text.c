// expect: stack-buffer-overflow
// inet_ntop is told the size of the whole label, but writes into a smaller scratch array.
#include "corpus.h"

#include <arpa/inet.h>
#include <string.h>

int main(void) {
  struct in6_addr peer;
  char label[64], scratch[TWIN(32, 64)];
  memset(&peer, 0xab, sizeof peer);
  inet_ntop(AF_INET6, &peer, scratch, sizeof label); // BUG
  return scratch[0] != 'a';
}
